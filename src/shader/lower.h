// From primitives to stages. `schedules` lists the ways to compute a primitive, if it has several.
// `build` gives the stages of one of them, the last of which gives the result, and chooses nothing.
// Views and elementwise operators have no stages: they become the loads and epilogues of others.
#pragma once

#include "graph/primitives/basic.h"
#include "graph/primitives/fourier.h"
#include "graph/primitives/indexing.h"
#include "graph/primitives/peak.h"
#include "graph/primitives/resampling.h"
#include "graph/primitives/window.h"
#include "graph/primitives/window_gradient.h"
#include "shader/stage.h"

namespace texel::shader {

Stages build(const Export& primitive, const Context& context);
Stages build(const Iota& primitive, const Context& context);
Stages build(const Concat& primitive, const Context& context);
Schedules schedules(const Reduce& primitive, const Context& context);
Stages build(const Reduce& primitive, const Schedule& schedule, const Context& context);
Schedules schedules(const MatMul& primitive, const Context& context);
Stages build(const MatMul& primitive, const Schedule& schedule, const Context& context);

// Windows
Schedules schedules(const Convolution& primitive, const Context& context);
Stages build(const Convolution& primitive, const Schedule& schedule, const Context& context);
bool suitsWinograd(const Convolution& convolution, const Context& context);
Stages winogradStages(const Convolution& convolution, const Schedule& schedule);
Schedules schedules(const Depthwise& primitive, const Context& context);
Stages build(const Depthwise& primitive, const Schedule& schedule, const Context& context);
Schedules schedules(const Pool& primitive, const Context& context);
Stages build(const Pool& primitive, const Schedule& schedule, const Context& context);
Stages build(const Peak& primitive, const Context& context);
Stages build(const Spread& primitive, const Context& context);
Schedules schedules(const FilterGradient& primitive, const Context& context);
Stages build(const FilterGradient& primitive, const Schedule& schedule, const Context& context);

// Resampling
Schedules schedules(const Resize& primitive, const Context& context);
Stages build(const Resize& primitive, const Schedule& schedule, const Context& context);
Schedules schedules(const ResizeGradient& primitive, const Context& context);
Stages build(const ResizeGradient& primitive, const Schedule& schedule, const Context& context);
Stages build(const Warp& primitive, const Context& context);
Stages build(const Fourier& primitive, const Context& context);

// Indexing and ordering
Stages build(const Gather& primitive, const Context& context);
Schedules schedules(const Scatter& primitive, const Context& context);
Stages build(const Scatter& primitive, const Schedule& schedule, const Context& context);
Stages build(const Scan& primitive, const Context& context);
Schedules schedules(const ArgReduce& primitive, const Context& context);
Stages build(const ArgReduce& primitive, const Schedule& schedule, const Context& context);
Stages build(const TopK& primitive, const Context& context);
Schedules schedules(const Search& primitive, const Context& context);
Stages build(const Search& primitive, const Schedule& schedule, const Context& context);

// What several primitives are built from

/// A window's sizes as uniforms, followed by a stage's `others`.
std::vector<Named<int>> windowSizes(const Window& window, std::initializer_list<Named<int>> others);

/// Gives [parts, batch, rows, columns], with the rows of several matrices padded to whole tiles.
Stage productStage(const MatMul& product, const Schedule& schedule, Origin a, Origin b,
                   DType dtype);

/// Adds the stages that reduce `source`, the first of them in at least that many parts.
void appendReduction(Stages& stages, Reduce reduction, Origin source, const Value& value,
                     int parts = 1, int unroll = 1);

/// Finishes a split sum. The last stage gives `parts` times `matrices` matrices, each of which may
/// end in spare rows.
void appendSumOfParts(Stages& stages, int parts, int matrices, const Value& output);

}  // namespace texel::shader
