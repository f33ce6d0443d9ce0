#include "graph/movement.h"

#include <algorithm>
#include <numeric>

#include "core/error.h"
#include "graph/elementwise.h"
#include "graph/node.h"

namespace texel {
namespace {

Tensor fromStrided(Strided strided, DType dtype) {
  Shape shape = strided.view.shape();
  if (sizeOf(shape) == 0) return record(Leaf{}, {}, std::move(shape), dtype);
  if (strided.view.isAllPadding()) {
    return broadcastTo(constant({&strided.view.fill, 1}, {}, dtype), shape);
  }
  View view = strided.view.simplified();
  if (view.isPrefix() && view.size() == strided.source->size) {
    return {std::move(strided.source), std::move(shape), dtype};
  }
  return record(std::move(view), {std::move(strided.source)}, std::move(shape), dtype);
}

/// Joins at most `Concat::maxInputs` real tensors, none of them empty.
Tensor concatOnce(std::span<const Tensor> parts, int axis) {
  if (parts.size() == 1) return parts[0];
  Shape shape = parts[0].shape;
  shape[axis] = 0;
  std::vector<NodeRef> inputs;
  for (const Tensor& part : parts) {
    shape[axis] += part.shape[axis];
    inputs.push_back(part.node);
  }
  const Concat primitive{.rows = sizeOf(shape, 0, axis)};
  return record(primitive, std::move(inputs), std::move(shape), parts[0].dtype);
}

Tensor concatReal(std::vector<Tensor> parts, int axis) {
  while (parts.size() > 1) {
    std::vector<Tensor> joined;
    for (std::span<const Tensor> rest = parts; !rest.empty();) {
      const auto count = std::min<std::size_t>(rest.size(), Concat::maxInputs);
      joined.push_back(concatOnce(rest.first(count), axis));
      rest = rest.subspan(count);
    }
    parts = std::move(joined);
  }
  return parts[0];
}

}  // namespace

Strided stridedOf(const Tensor& x) {
  if (const View* view = x.node->as<View>()) {
    if (auto reshaped = view->reshaped(x.shape)) return {x.node->inputs[0], *std::move(reshaped)};
  }
  return {x.node, View::contiguous(x.shape)};
}

Tensor reshape(Tensor x, Shape shape) {
  if (const auto free = std::ranges::find(shape, -1); free != shape.end()) {
    *free = 1;
    *free = x.size() / std::max(sizeOf(shape), 1);
  }
  require(sizeOf(shape) == x.size(), "the new shape ", shape, " has ", sizeOf(shape),
          " elements but the old shape ", x.shape, " has ", x.size());
  x.shape = std::move(shape);
  return x;
}

Tensor rearrange(const Tensor& x, const std::function<void(View&)>& change) {
  return mapParts(x, [&](const Tensor& part) {
    Strided strided = stridedOf(part);
    change(strided.view);
    return fromStrided(std::move(strided), part.dtype);
  });
}

Tensor broadcastTo(const Tensor& x, const Shape& shape) {
  if (x.shape == shape) return x;
  require(broadcastShapes(x.shape, shape) == shape, "shape ", x.shape, " cannot be broadcast to ",
          shape);
  return rearrange(x, [&](View& view) {
    view.axes.insert(view.axes.begin(), shape.size() - view.axes.size(), {1, 0});
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (view.axes[axis].extent != shape[axis]) view.axes[axis] = {shape[axis], 0};
    }
  });
}

Tensor transpose(const Tensor& x, const std::vector<int>& permutation) {
  std::vector<int> axes(x.rank());
  std::iota(axes.begin(), axes.end(), 0);
  require(std::ranges::is_permutation(permutation, axes), permutation,
          " is not a permutation of the axes of shape ", x.shape);
  return rearrange(x, [&](View& view) {
    const std::vector<Axis> old = view.axes;
    std::ranges::transform(permutation, view.axes.begin(), [&](int axis) { return old[axis]; });
  });
}

Tensor moveAxis(const Tensor& x, int from, int to) {
  from = normalizeAxis(from, x.rank());
  to = normalizeAxis(to, x.rank());
  return rearrange(x, [&](View& view) {
    const Axis moved = view.axes[from];
    view.axes.erase(view.axes.begin() + from);
    view.axes.insert(view.axes.begin() + to, moved);
  });
}

Tensor slice(const Tensor& x, int axis, int start, int count, int step) {
  axis = normalizeAxis(axis, x.rank());
  const auto isInside = [&](std::int64_t at) { return at >= 0 && at < x.shape[axis]; };
  require(count == 0 || (count > 0 && step != 0 && isInside(start) &&
                         isInside(start + (std::int64_t{count} - 1) * step)),
          count, " elements from ", start, " in steps of ", step, " do not fit axis ", axis,
          " of shape ", x.shape);
  return rearrange(x, [&](View& view) { view.slice(axis, count > 0 ? start : 0, count, step); });
}

Tensor reverse(const Tensor& x, int axis) {
  return slice(x, axis, x.extent(axis) - 1, x.extent(axis), -1);
}

Tensor pad(const Tensor& x, int axis, int before, int after, double value) {
  if (x.isComplex()) {
    return complex(pad(realPart(x), axis, before, after, value),
                   pad(imaginaryPart(x), axis, before, after));
  }
  axis = normalizeAxis(axis, x.rank());
  if (before == 0 && after == 0) return x;
  Shape shape = x.shape;
  shape[axis] = toInt32(static_cast<double>(before) + shape[axis] + after);
  if (sizeOf(shape) == 0 || x.size() == 0 || std::min(before, after) <= -x.shape[axis]) {
    return full(shape, value, x.dtype);
  }
  const Word fill = toWord(value, x.dtype);
  Strided strided = stridedOf(x);
  if (strided.view.isPadded() && strided.view.fill != fill) {
    strided = {x.node, View::contiguous(x.shape)};
  }
  strided.view.fill = fill;
  strided.view.pad(axis, before, after);
  return fromStrided(std::move(strided), x.dtype);
}

Tensor concat(std::span<const Tensor> parts, int axis) {
  require(!parts.empty(), "there must be at least one tensor to join");
  const Tensor& first = parts[0];
  axis = normalizeAxis(axis, first.rank());
  Shape shape = first.shape;
  DType dtype = first.dtype;
  double extent = 0;
  std::vector<Tensor> real;
  std::vector<Tensor> imaginary;
  for (const Tensor& part : parts) {
    if (part.rank() == first.rank()) shape[axis] = part.shape[axis];
    require(part.shape == shape, "shapes ", first.shape, " and ", part.shape,
            " cannot be joined along axis ", axis);
    extent += shape[axis];
    if (part.size() == 0) continue;
    if (real.empty()) dtype = part.dtype;
    require(part.dtype == dtype || std::max(part.dtype, dtype) <= DType::Float32, "cannot join ",
            dtype, " and ", part.dtype);
    real.push_back(realPart(cast(part, dtype)));
    if (part.isComplex()) imaginary.push_back(imaginaryPart(part));
  }
  shape[axis] = toInt32(extent);
  if (sizeOf(shape) == 0) return full(shape, 0, first.dtype);
  const Tensor joined = concatReal(std::move(real), axis);
  return imaginary.empty() ? joined : complex(joined, concatReal(std::move(imaginary), axis));
}

Tensor stack(std::span<const Tensor> parts, int axis) {
  std::vector<Tensor> expanded(parts.begin(), parts.end());
  for (Tensor& part : expanded) {
    require(part.shape == parts[0].shape, "All tensors passed to stack must have matching shapes, ",
            "not ", parts[0].shape, " and ", part.shape);
    require(part.dtype == parts[0].dtype, "All tensors passed to stack must have matching dtypes, ",
            "not ", parts[0].dtype, " and ", part.dtype);
    part.shape.insert(part.shape.begin() + normalizeAxis(axis, part.rank() + 1), 1);
  }
  return concat(expanded, axis);
}

}  // namespace texel
