// One loop for each primitive. No input or output is empty, and indices are not to be trusted.
#pragma once

#include "graph/primitives/basic.h"
#include "graph/primitives/fourier.h"
#include "graph/primitives/indexing.h"
#include "graph/primitives/peak.h"
#include "graph/primitives/resampling.h"
#include "graph/primitives/window.h"
#include "graph/primitives/window_gradient.h"
#include "host/operands.h"

namespace texel::host {

/// Applies an operator to `count` elements. `out` is one of the operands, or overlaps none.
using ElementLoop = void (*)(const Word* a, const Word* b, const Word* c, Word* out, int count);
ElementLoop loopOf(Operator op, DType operands);

/// Its one input is the view itself.
void run(const View& primitive, const Operands& operands);
void run(const Export& primitive, const Operands& operands);
void run(const Iota& primitive, const Operands& operands);
void run(const Concat& primitive, const Operands& operands);
void run(const Reduce& primitive, const Operands& operands);
void run(const MatMul& primitive, const Operands& operands);

// Windows
void run(const Convolution& primitive, const Operands& operands);
void run(const Depthwise& primitive, const Operands& operands);
void run(const Pool& primitive, const Operands& operands);
void run(const Peak& primitive, const Operands& operands);
void run(const Spread& primitive, const Operands& operands);
void run(const FilterGradient& primitive, const Operands& operands);

// Resampling
void run(const Resize& primitive, const Operands& operands);
void run(const ResizeGradient& primitive, const Operands& operands);
void run(const Warp& primitive, const Operands& operands);
void run(const Fourier& primitive, const Operands& operands);

// Indexing and ordering
void run(const Gather& primitive, const Operands& operands);
void run(const Scatter& primitive, const Operands& operands);
void run(const Scan& primitive, const Operands& operands);
void run(const ArgReduce& primitive, const Operands& operands);
void run(const TopK& primitive, const Operands& operands);
void run(const Search& primitive, const Operands& operands);

}  // namespace texel::host
