// The stages of each primitive, the last of which gives its result. Views and elementwise
// operators have none: they become the loads and the epilogues of other stages.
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

Stages lower(const Export& primitive, const Context& context);
Stages lower(const Iota& primitive, const Context& context);
Stages lower(const Concat& primitive, const Context& context);
Stages lower(const Reduce& primitive, const Context& context);
Stages lower(const MatMul& primitive, const Context& context);

// Windows
Stages lower(const Convolution& primitive, const Context& context);
Stages lower(const Depthwise& primitive, const Context& context);
Stages lower(const Pool& primitive, const Context& context);
Stages lower(const Peak& primitive, const Context& context);
Stages lower(const Spread& primitive, const Context& context);
Stages lower(const FilterGradient& primitive, const Context& context);

// Resampling
Stages lower(const Resize& primitive, const Context& context);
Stages lower(const ResizeGradient& primitive, const Context& context);
Stages lower(const Warp& primitive, const Context& context);
Stages lower(const Fourier& primitive, const Context& context);

// Indexing and ordering
Stages lower(const Gather& primitive, const Context& context);
Stages lower(const Scatter& primitive, const Context& context);
Stages lower(const Scan& primitive, const Context& context);
Stages lower(const ArgReduce& primitive, const Context& context);
Stages lower(const TopK& primitive, const Context& context);
Stages lower(const Search& primitive, const Context& context);

/// Adds the stages that reduce `source`.
void appendReduction(Stages& stages, Reduce reduction, Origin source, Value value,
                     const Context& context);

/// Finishes a split sum. The last stage gives `parts` matrices, which may end in spare rows.
void appendSumOfParts(Stages& stages, int parts, const Context& context);

}  // namespace texel::shader
