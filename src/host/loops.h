// One loop for each primitive, as tasks that each take a range. No input or output is empty, and
// indices are not to be trusted. A primitive outlives its tasks, and the `Operands` do not.
#pragma once

#include <array>

#include "graph/primitives/basic.h"
#include "graph/primitives/fourier.h"
#include "graph/primitives/indexing.h"
#include "graph/primitives/peak.h"
#include "graph/primitives/resampling.h"
#include "graph/primitives/window.h"
#include "graph/primitives/window_gradient.h"
#include "host/operands.h"

namespace texel::host {

/// An operator's operands come first, and the bounds of a `Chain` last.
using Arguments = std::array<const Word*, 5>;
/// Applies an operator to `count` elements. `out` is one of the operands, or overlaps none.
using ElementLoop = void (*)(const Arguments& arguments, Word* out, int count);
ElementLoop loopOf(Operator op, DType operands);

/// `clip((a first b) second c, low, high)` on floats, in one loop. It is rounded step by step, and
/// its bounds are single elements. Biases, norms, residuals and most activations have this form.
struct Chain {
  enum class Step : std::uint8_t { None, Add, Multiply };
  Step first = Step::None;
  Step second = Step::None;
  bool clips = false;
};
/// For a chain with a first step.
ElementLoop loopOf(const Chain& chain);

/// Its one input is the view itself.
void addTasks(const View& primitive, Operands& operands);
void addTasks(const Export& primitive, Operands& operands);
void addTasks(const Iota& primitive, Operands& operands);
void addTasks(const Concat& primitive, Operands& operands);
void addTasks(const Reduce& primitive, Operands& operands);
void addTasks(const MatMul& primitive, Operands& operands);

// Windows
void addTasks(const Convolution& primitive, Operands& operands);
void addTasks(const Depthwise& primitive, Operands& operands);
void addTasks(const Pool& primitive, Operands& operands);
void addTasks(const Peak& primitive, Operands& operands);
void addTasks(const Spread& primitive, Operands& operands);
void addTasks(const FilterGradient& primitive, Operands& operands);

// Resampling
void addTasks(const Resize& primitive, Operands& operands);
void addTasks(const ResizeGradient& primitive, Operands& operands);
void addTasks(const Warp& primitive, Operands& operands);
void addTasks(const Fourier& primitive, Operands& operands);

// Indexing and ordering
void addTasks(const Gather& primitive, Operands& operands);
void addTasks(const Scatter& primitive, Operands& operands);
void addTasks(const Scan& primitive, Operands& operands);
void addTasks(const ArgReduce& primitive, Operands& operands);
void addTasks(const TopK& primitive, Operands& operands);
void addTasks(const Search& primitive, Operands& operands);

}  // namespace texel::host
