#include "graph/window_gradient.h"

#include "graph/convolution.h"
#include "graph/elementwise.h"
#include "graph/half_window.h"
#include "graph/matmul.h"
#include "graph/movement.h"
#include "graph/node.h"
#include "graph/reduction.h"
#include "graph/slide.h"

namespace texel {
namespace {

/// Patches hold each pixel once for every tap on it. Past this size they are made in several goes.
constexpr double mostPatchElements = 1 << 25;

Tensor floatsOf(const Tensor& x) { return cast(x, DType::Float32); }

Tensor patchesOf(const HalfWindow& half, const Tensor& patches, const Slide& y, const Slide& x) {
  const Tensor byTaps =
      reshape(patches, {patches.extent(0), -1, y.taps, x.taps, patches.extent(-1)});
  return slice(byTaps, 2 + half.axis, half.first, (half.axis == 0 ? half.y : half.x).taps);
}

/// `second` is the filter or the winners, for the kinds that have one.
Tensor spread(Spread::Kind kind, const Tensor& terms, const Slide& y, const Slide& x,
              const Tensor& second = {}) {
  const Window window{terms.extent(0), y, x, terms.extent(-1)};
  Shape shape{window.batch, y.input, x.input, window.channels};
  if (terms.size() == 0) return full(shape, 0, DType::Float32);
  if (hasTooManyTaps(y, x)) {
    const auto ofHalf = [&](const HalfWindow& half) {
      return spread(kind, kind == Spread::Kind::Patches ? patchesOf(half, terms, y, x) : terms,
                    half.y, half.x, kind == Spread::Kind::Weighted ? half.shareOf(second) : second);
    };
    const auto [a, b] = halvesOf(y, x);
    return ofHalf(a) + ofHalf(b);
  }
  std::vector<NodeRef> inputs{floatsOf(terms).node};
  if (second.node) inputs.push_back(second.node);
  return record(Spread{window, kind}, std::move(inputs), std::move(shape), DType::Float32);
}

Tensor sumForTaps(FilterGradient::Kind kind, const Tensor& source, const Tensor& dy, const Slide& y,
                  const Slide& x) {
  const Window window{dy.extent(0), y, x, source.extent(3)};
  Shape shape{y.taps, x.taps, window.channels};
  if (kind == FilterGradient::Kind::Dense) shape.push_back(dy.extent(3));
  if (source.size() == 0 || dy.size() == 0) return full(shape, 0, DType::Float32);
  return record(FilterGradient{window, dy.extent(3), kind}, {source.node, floatsOf(dy).node},
                std::move(shape), DType::Float32);
}

/// Whether the input gradient is best had as a convolution with the flipped filter. With a stride,
/// or with few windows, most taps of that convolution would meet zeros.
bool suitsFlipping(const Slide& y, const Slide& x) {
  return y.stride == 1 && x.stride == 1 &&
         2.0 * y.output * x.output > static_cast<double>(y.input) * x.input;
}

Slide flipped(const Slide& slide) {
  const int padding = (slide.taps - 1) * slide.dilation - slide.padding;
  return {slide.output, slide.input, slide.taps, 1, slide.dilation, padding};
}

Tensor flipped(const Tensor& filter) { return reverse(reverse(filter, 0), 1); }

/// Every window's patch comes from one matrix product, which has no term to spare at any stride.
Tensor inputGradientByPatches(const Tensor& dy, const Tensor& filter, const Slide& y,
                              const Slide& x) {
  const int taps = y.taps * x.taps;
  const int channels = filter.extent(2);
  const Shape windows = subshape(dy.shape, 0, 3);
  if (taps == 1 || static_cast<double>(sizeOf(windows)) * taps * channels <= mostPatchElements) {
    const Tensor weights = moveAxis(reshape(filter, {taps * channels, filter.extent(3)}), 0, 1);
    return overlapPatches(reshape(matmul(dy, weights), joinShapes(windows, {taps, channels})), y,
                          x);
  }
  const auto [a, b] = halvesOf(y, x);
  return inputGradientByPatches(dy, a.shareOf(filter), a.y, a.x) +
         inputGradientByPatches(dy, b.shareOf(filter), b.y, b.x);
}

}  // namespace

Tensor convolutionInputGradient(const Tensor& dy, const Tensor& filter, Slide y, Slide x) {
  if (suitsFlipping(y, x)) {
    return convolve(dy, moveAxis(flipped(filter), 2, 3), flipped(y), flipped(x));
  }
  return inputGradientByPatches(floatsOf(dy), floatsOf(filter), y, x);
}

Tensor convolutionFilterGradient(const Tensor& images, const Tensor& dy, Slide y, Slide x) {
  const int channels = images.extent(3);
  const int filling = channels > 2 ? roundUp(channels, 4) - channels : 0;
  const Tensor filled = pad(floatsOf(images), 3, 0, filling);
  return slice(sumForTaps(FilterGradient::Kind::Dense, filled, dy, y, x), 2, 0, channels);
}

Tensor depthwiseInputGradient(const Tensor& dy, const Tensor& filter, Slide y, Slide x) {
  const Tensor weights = reshape(floatsOf(filter), {y.taps, x.taps, dy.extent(3), 1});
  const Tensor shares = suitsFlipping(y, x)
                            ? convolveDepthwise(dy, flipped(weights), flipped(y), flipped(x))
                            : spread(Spread::Kind::Weighted, dy, y, x, weights);
  const Shape shape{dy.extent(0), y.input, x.input, filter.extent(2)};
  return reshape(sum(reshape(shares, joinShapes(shape, {filter.extent(3)})), {4}), shape);
}

Tensor depthwiseFilterGradient(const Tensor& images, const Tensor& dy, Slide y, Slide x) {
  const int channels = images.extent(3);
  if (channels <= 1) return convolutionFilterGradient(images, dy, y, x);
  const int multiplier = dy.extent(3) / channels;
  Tensor repeated = broadcastTo(reshape(floatsOf(images), joinShapes(images.shape, {1})),
                                joinShapes(images.shape, {multiplier}));
  repeated = reshape(repeated, {dy.extent(0), y.input, x.input, dy.extent(3)});
  return reshape(sumForTaps(FilterGradient::Kind::Depthwise, repeated, dy, y, x),
                 {y.taps, x.taps, channels, multiplier});
}

Tensor windowSumGradient(const Tensor& dy, Slide y, Slide x) {
  return spread(Spread::Kind::Plain, dy, y, x);
}

Tensor peakInputGradient(const Tensor& winners, const Tensor& dy, Slide y, Slide x) {
  return spread(Spread::Kind::Winners, dy, y, x, winners);
}

Tensor peakFilterGradient(const Tensor& winners, const Tensor& dy, Slide y, Slide x) {
  return sumForTaps(FilterGradient::Kind::Winners, winners, dy, y, x);
}

Tensor overlapPatches(const Tensor& patches, Slide y, Slide x) {
  if (patches.size() == 0 || !cutsAxis(y) || !cutsAxis(x)) {
    return spread(Spread::Kind::Patches, patches, y, x);
  }
  // Patches that lie side by side, as in a U-Net's transposed convolution, only change places.
  const Tensor lines =
      reshape(floatsOf(patches), {patches.extent(0) * y.output, x.output, y.taps, -1});
  return reshape(moveAxis(lines, 2, 1), {patches.extent(0), y.input, x.input, patches.extent(-1)});
}

}  // namespace texel
