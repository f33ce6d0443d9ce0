// Greyscale dilation, as in morphology, and its gradients.
#include <algorithm>
#include <cfloat>

#include "graph/elementwise.h"
#include "graph/indexing.h"
#include "graph/movement.h"
#include "graph/peak.h"
#include "graph/reduction.h"
#include "graph/window_gradient.h"
#include "kernels/families.h"
#include "kernels/geometry.h"
#include "kernels/host_inputs.h"

namespace texel::kernels {
namespace {

/// Whether padding and a dilation let some window step over the whole input.
bool hasEmptyWindow(const Slide& slide) {
  for (int window = 0; window < slide.output; ++window) {
    const int start = window * slide.stride - slide.padding;
    const int tap = ceilDivide(std::max(-start, 0), slide.dilation);
    if (tap >= slide.taps || start + tap * slide.dilation >= slide.input) return true;
  }
  return false;
}

Outputs dilation(const Call& call) {
  const Tensor x = realInput(call, "x", 4);
  const Tensor filter = realInput(call, "filter", 3);
  const std::vector<Slide> slides = slidesOf(call, x.shape, subshape(filter.shape, 0, 2));
  Tensor peaks = dilate(x, filter, slides[0], slides[1]);
  if (std::ranges::any_of(slides, hasEmptyWindow)) {
    peaks = apply(Operator::Maximum, {peaks, scalar(-FLT_MAX, peaks.dtype)});
  }
  return {cast(peaks, x.dtype)};
}

/// Adds each window's value, along one axis, to the pixel that is nearest to the window's start.
Tensor addToStarts(const Tensor& values, int axis, const Slide& slide) {
  std::vector<int> starts(slide.output);
  for (int window = 0; int& start : starts) {
    start = std::max(window++ * slide.stride - slide.padding, 0);
  }
  return moveAxis(scatterAdd(moveAxis(values, axis, 0), vectorOf(starts), slide.input), 0, axis);
}

enum class Of : std::uint8_t { Filter, Input };

Tensor gradient(const Call& call, Of wanted) {
  const Tensor images = realInput(call, "x", 4);
  const Tensor filter = realInput(call, "filter", 3);
  const Tensor dy = realInput(call, "dy", 4);
  const std::vector<Slide> slides = gradientSlidesOf(
      call, images.shape, subshape(filter.shape, 0, 2), dy.shape, images.extent(3));
  const Slide& y = slides[0];
  const Slide& x = slides[1];
  const Tensor winners = dilationWinners(images, filter, y, x);
  Tensor routed =
      (wanted == Of::Filter ? peakFilterGradient : peakInputGradient)(winners, dy, y, x);
  if (std::ranges::none_of(slides, hasEmptyWindow)) return routed;

  // TensorFlow gives an empty window's gradient to the first tap, and to the nearest pixel.
  const Tensor rest = select(apply(Operator::Less, {winners, scalar(0)}), dy, scalar(0));
  if (wanted == Of::Input) return routed + addToStarts(addToStarts(rest, 1, y), 2, x);
  const Tensor total = reshape(sum(rest, {0, 1, 2}), {1, 1, images.extent(3)});
  return routed + pad(pad(total, 0, 0, y.taps - 1), 1, 0, x.taps - 1);
}

constexpr Kernel table[] = {
    {"Dilation2D", dilation},
    {"Dilation2DBackpropFilter",
     [](const Call& call) { return Outputs{gradient(call, Of::Filter)}; }},
    {"Dilation2DBackpropInput",
     [](const Call& call) { return Outputs{gradient(call, Of::Input)}; }},
};

}  // namespace

Family dilationKernels() { return table; }

}  // namespace texel::kernels
