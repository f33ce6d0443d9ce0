#include "kernels/geometry.h"

#include <cmath>

#include "graph/movement.h"

namespace texel::kernels {
namespace {

/// Keeps every sum and product of a slide's fields that a loop forms within int32.
constexpr double maxReach = 1 << 29;

std::vector<int> positives(const Call& call, Key key, int axes) {
  std::vector<int> values = call.has(key) ? call.integers(key, axes) : std::vector(axes, 1);
  for (const int value : values) require(value > 0, key.name, " must be positive, not ", values);
  return values;
}

/// The padding before and after one spatial axis, where the call gives it in numbers.
std::pair<double, double> explicitPadding(const Call& call, int axis, int axes) {
  const std::vector<int> amounts = call.integers("pad", 2 * (axes + 2));
  const int first = 2 * (axis + (isChannelsFirst(call) ? 2 : 1));
  return {amounts[first], amounts[first + 1]};
}

double rounded(double extent, const Call& call) {
  if (!call.has("dimRoundingMode")) return std::trunc(extent);
  const double choices[] = {std::floor(extent), std::floor(extent + 0.5), std::ceil(extent)};
  return choices[call.choice("dimRoundingMode", {"floor", "round", "ceil"})];
}

}  // namespace

bool isChannelsFirst(const Call& call) {
  return call.choice("dataFormat", {"NHWC", "NCHW", "NDHWC", "NCDHW"}) % 2 == 1;
}

Tensor toChannelsLast(const Tensor& x, const Call& call) {
  return isChannelsFirst(call) ? moveAxis(x, 1, -1) : x;
}

Tensor fromChannelsLast(const Tensor& x, const Call& call) {
  return isChannelsFirst(call) ? moveAxis(x, -1, 1) : x;
}

std::vector<Slide> slidesOf(const Call& call, const Shape& images, const Shape& taps) {
  const int axes = static_cast<int>(taps.size());
  const std::vector<int> strides = positives(call, "strides", axes);
  const std::vector<int> dilations = positives(call, "dilations", axes);
  std::vector<Slide> slides;
  for (int axis = 0; axis < axes; ++axis) {
    require(taps[axis] > 0, "the window ", taps, " must not be empty");
    const double input = images[axis + 1];
    const double stride = strides[axis];
    const double span = (taps[axis] - 1.0) * dilations[axis] + 1;
    double padding = 0;
    double slack = input - span;  // How far the window can move.
    double output = std::floor(slack / stride) + 1;
    if (!call.isText("pad")) {
      const auto [before, after] = explicitPadding(call, axis, axes);
      padding = before;
      slack += before + after;
      output = rounded(slack / stride + 1, call);
    } else if (call.choice("pad", {"valid", "same"}) == 1) {
      output = std::ceil(input / stride);
      padding = std::floor(std::max((output - 1) * stride + span - input, 0.0) / 2);
      slack = 0;
    }
    // As in TensorFlow, a window that is just too large leaves an axis empty. For a pool over
    // volumes, tfjs's own specs want that of any larger window too.
    const bool poolsVolumes = axes == 3 && call.has("filterSize");
    require(std::trunc(slack / stride + 1) >= 0 || poolsVolumes, "the window ", taps,
            " with dilations ", dilations, " does not fit shape ", images,
            ": the output's extent would be negative");
    output = std::max(output, 0.0);
    require((output + 8) * stride + span + std::abs(padding) <= maxReach, "the window ", taps,
            " with strides ", strides, " and dilations ", dilations, " reaches too far");
    // The span of a single tap puts no bound on its dilation, which a loop adds once all the same.
    const int dilation = taps[axis] > 1 ? dilations[axis] : 1;
    slides.push_back(
        {images[axis + 1], toInt32(output), taps[axis], strides[axis], dilation, toInt32(padding)});
  }
  return slides;
}

std::vector<Slide> gradientSlidesOf(const Call& call, const Shape& images, const Shape& taps,
                                    const Shape& dy, int outputChannels) {
  std::vector<Slide> slides = slidesOf(call, images, taps);
  Shape expected{images[0]};
  for (Slide& slide : slides) {
    // Most of tfjs's gradients drop dimRoundingMode, so only dy tells that an extent was rounded
    // up.
    if (!call.isText("pad") && dy[expected.size()] == slide.output + 1) ++slide.output;
    expected.push_back(slide.output);
  }
  expected.push_back(outputChannels);
  require(dy == expected, "with its channels last, dy must have shape ", expected, ", not ", dy);
  return slides;
}

Tensor imagesOf(const Call& call, Key key, int rank) {
  return toChannelsLast(realInput(call, key, rank), call);
}

Tensor realInput(const Call& call, Key key, int rank) {
  Tensor x = call.input(key, rank);
  require(x.dtype <= DType::Float32, key.name, " must hold real numbers, not ", x.dtype);
  return x;
}

}  // namespace texel::kernels
