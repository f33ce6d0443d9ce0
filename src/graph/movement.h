// Operations that only move elements. They take every dtype, and check their arguments.
#pragma once

#include <functional>
#include <span>

#include "core/view.h"
#include "graph/tensor.h"

namespace texel {

/// One extent may be -1, for whatever is left.
Tensor reshape(Tensor x, Shape shape);

/// The general view. `change` gets one axis for each of x's, and must stay within x's elements.
Tensor rearrange(const Tensor& x, const std::function<void(View&)>& change);

Tensor broadcastTo(const Tensor& x, const Shape& shape);
Tensor transpose(const Tensor& x, const std::vector<int>& permutation);
/// Moves one axis to another place; the others keep their order.
Tensor moveAxis(const Tensor& x, int from, int to);
/// `count` coordinates of one axis, from `start` in steps of `step`.
Tensor slice(const Tensor& x, int axis, int start, int count, int step = 1);
Tensor reverse(const Tensor& x, int axis);
/// A negative amount crops.
Tensor pad(const Tensor& x, int axis, int before, int after, double value = 0);

/// Real numbers are cast to the dtype of the first part that is not empty.
Tensor concat(std::span<const Tensor> parts, int axis);
/// Joins tensors of one shape along a new axis.
Tensor stack(std::span<const Tensor> parts, int axis);

/// A tensor as a view, axis for axis, of the node that holds its elements.
struct Strided {
  NodeRef source;
  View view;
};
Strided stridedOf(const Tensor& x);

}  // namespace texel
