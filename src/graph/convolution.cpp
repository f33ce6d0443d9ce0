#include "graph/convolution.h"

#include "core/error.h"
#include "graph/elementwise.h"
#include "graph/half_window.h"
#include "graph/matmul.h"
#include "graph/movement.h"
#include "graph/node.h"
#include "graph/reduction.h"
#include "graph/slide.h"

namespace texel {
namespace {

void requireMatchingFilter(const Tensor& images, const Tensor& filter) {
  require(images.extent(3) == filter.extent(2), "input has ", images.extent(3),
          " channels but filter ", filter.shape, " expects ", filter.extent(2));
}

Shape outputShape(const Tensor& images, const Slide& y, const Slide& x, int channels) {
  return {images.extent(0), y.output, x.output, channels};
}

/// Moves zero padding from the images into the slides, which spares a copy.
Tensor absorbPadding(const Tensor& images, Slide& y, Slide& x) {
  if (stridedOf(images).view.fill != 0) return images;
  return rearrange(images, [&](View& view) {
    for (auto [axis, slide] : {std::pair{1, &y}, std::pair{2, &x}}) {
      slide->padding += view.axes[axis].low;
      slide->input = view.axes[axis].high - view.axes[axis].low;
      view.slice(axis, view.axes[axis].low, slide->input);
    }
  });
}

bool isPointwise(const Slide& slide) {
  return slide.taps == 1 && slide.padding == 0 && (slide.output - 1) * slide.stride < slide.input;
}

bool coversInput(const Slide& slide) {
  return slide.output == 1 && slide.dilation == 1 && slide.padding >= 0 &&
         slide.taps - slide.padding >= slide.input;
}

/// The first layer of a vision transformer is a matmul over patches. Gathering them takes a pass,
/// which pays where their pixels would leave lanes idle.
Tensor multiplyPatches(const Tensor& images, const Tensor& filter, const Slide& y, const Slide& x) {
  const Tensor lines = reshape(images, {images.extent(0), y.output, y.taps, x.output, -1});
  const Tensor patches = reshape(moveAxis(lines, 2, 3), {images.extent(0), y.output, x.output, -1});
  return matmul(patches, reshape(filter, {-1, filter.extent(3)}));
}

Tensor sumOfHalves(decltype(convolve) convolution, const Tensor& images, const Tensor& filter,
                   const Slide& y, const Slide& x) {
  const auto [a, b] = halvesOf(y, x);
  return convolution(images, a.shareOf(filter), a.y, a.x) +
         convolution(images, b.shareOf(filter), b.y, b.x);
}

Tensor poolInHalves(Pool::Kind kind, const Tensor& images, const Slide& y, const Slide& x) {
  if (kind == Pool::Kind::Max) {
    const auto [a, b] = halvesOf(y, x);
    return apply(Operator::Maximum, {pool(kind, images, a.y, a.x), pool(kind, images, b.y, b.x)});
  }
  const auto ones = [](const Shape& shape) { return full(shape, 1, DType::Float32); };
  const Tensor sums = convolveDepthwise(images, ones({y.taps, x.taps, images.extent(3), 1}), y, x);
  const Tensor counts =
      convolve(ones({1, y.input, x.input, 1}), ones({y.taps, x.taps, 1, 1}), y, x);
  return sums / apply(Operator::Maximum, {counts, scalar(1)});
}

}  // namespace

Tensor convolve(const Tensor& images, const Tensor& filter, Slide y, Slide x) {
  requireMatchingFilter(images, filter);
  Shape shape = outputShape(images, y, x, filter.extent(3));
  if (sizeOf(shape) == 0 || images.size() == 0 || filter.size() == 0) {
    return full(shape, 0, DType::Float32);
  }
  if (hasTooManyTaps(y, x)) return sumOfHalves(convolve, images, filter, y, x);
  Tensor input = cast(images, DType::Float32);
  const Tensor weights = cast(filter, DType::Float32);
  if (isPointwise(y) && isPointwise(x)) {
    input = slice(slice(input, 1, 0, y.output, y.stride), 2, 0, x.output, x.stride);
    return matmul(input, reshape(weights, {filter.extent(2), filter.extent(3)}));
  }
  const int channels = images.extent(3);
  if (cutsAxis(y) && cutsAxis(x) && channels % 4 != 0 && channels * x.taps % 4 == 0) {
    return multiplyPatches(input, weights, y, x);
  }
  input = absorbPadding(input, y, x);
  const Convolution primitive{{images.extent(0), y, x, channels}, filter.extent(3)};
  return record(primitive, {input.node, weights.node}, std::move(shape), DType::Float32);
}

Tensor convolveDepthwise(const Tensor& images, const Tensor& filter, Slide y, Slide x) {
  requireMatchingFilter(images, filter);
  const int multiplier = filter.extent(3);
  if (images.extent(3) == 1) return convolve(images, filter, y, x);
  Shape shape = outputShape(images, y, x, images.extent(3) * multiplier);
  if (sizeOf(shape) == 0 || images.size() == 0 || filter.size() == 0) {
    return full(shape, 0, DType::Float32);
  }
  if (hasTooManyTaps(y, x)) return sumOfHalves(convolveDepthwise, images, filter, y, x);
  Tensor input = absorbPadding(cast(images, DType::Float32), y, x);
  input = broadcastTo(reshape(input, joinShapes(input.shape, {1})),
                      joinShapes(input.shape, {multiplier}));
  const Depthwise primitive{{images.extent(0), y, x, shape[3]}};
  return record(primitive, {input.node, cast(filter, DType::Float32).node}, std::move(shape),
                DType::Float32);
}

Tensor pool(Pool::Kind kind, const Tensor& images, Slide y, Slide x) {
  require(images.dtype <= DType::Float32, images.dtype, " is not supported");
  const bool isMax = kind == Pool::Kind::Max;
  const Tensor input = isMax ? images : cast(images, DType::Float32);
  Shape shape = outputShape(images, y, x, images.extent(3));
  if (images.size() == 0 || (coversInput(y) && coversInput(x))) {
    if (!isMax) return broadcastTo(mean(input, {1, 2}), shape);
    const Tensor lowest = scalar(identityOf(Operator::Maximum, input.dtype), input.dtype);
    const Tensor numbers = select(apply(Operator::IsNan, {input}), lowest, input);
    return broadcastTo(reduce(Operator::Maximum, numbers, {1, 2}), shape);
  }
  if (hasTooManyTaps(y, x)) return poolInHalves(kind, input, y, x);
  const Pool primitive{{images.extent(0), y, x, images.extent(3)}, kind};
  return record(primitive, {input.node}, std::move(shape), input.dtype);
}

}  // namespace texel
