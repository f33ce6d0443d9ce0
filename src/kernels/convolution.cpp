#include "graph/convolution.h"

#include <algorithm>

#include "graph/movement.h"
#include "graph/resampling.h"
#include "graph/volume.h"
#include "graph/window_gradient.h"
#include "kernels/activation.h"
#include "kernels/families.h"
#include "kernels/geometry.h"

namespace texel::kernels {
namespace {

enum class Kind : std::uint8_t { Dense, Depthwise, Volume };

constexpr int rankOf(Kind kind) { return kind == Kind::Volume ? 5 : 4; }

Shape tapsOf(const Shape& filter) { return {filter.begin(), filter.end() - 2}; }

bool keepsPixels(const Slide& slide) {
  return slide.taps == 1 && slide.stride == 1 && slide.padding == 0 && slide.output == slide.input;
}

/// A 1x1 convolution mixes channels and a resize mixes pixels, so either may come first. Decoders
/// enlarge first, which leaves the convolution several times the work. If it adds no channels, the
/// other order gives the resize no more.
Tensor convolveImages(const Call& call, const Tensor& images, const Tensor& filter, const Slide& y,
                      const Slide& x) {
  const bool maySwap = keepsPixels(y) && keepsPixels(x) && filter.extent(3) <= filter.extent(2);
  const auto enlargement = maySwap ? enlargementOf(images) : std::nullopt;
  if (!enlargement || !call.uses(plan::Optimization::LateResizes)) {
    return convolve(images, filter, y, x);
  }
  const auto onSource = [&](Slide slide, int axis) {
    slide.input = slide.output = enlargement->source.extent(axis);
    return slide;
  };
  return enlargement->of(convolve(enlargement->source, filter, onSource(y, 1), onSource(x, 2)));
}

/// The plain kernels are the fused ones with no bias and no activation.
Tensor convolution(const Call& call, Kind kind) {
  const Tensor x = imagesOf(call, "x", rankOf(kind));
  const Tensor filter = realInput(call, "filter", rankOf(kind));
  const std::vector<Slide> slides = slidesOf(call, x.shape, tapsOf(filter.shape));
  Tensor result;
  if (kind == Kind::Volume) result = convolveVolumes(x, filter, {slides[0], slides[1], slides[2]});
  if (kind == Kind::Dense) result = convolveImages(call, x, filter, slides[0], slides[1]);
  if (kind == Kind::Depthwise) result = convolveDepthwise(x, filter, slides[0], slides[1]);
  return biasAndActivate(fromChannelsLast(result, call), call,
                         isChannelsFirst(call) ? 1 - x.rank() : -1);
}

Shape shapeAttribute(const Call& call, Key key, int rank) {
  Shape shape = call.integers(key);
  require(std::ssize(shape) == rank, key.name, " must have ", rank, " extents, not ", shape);
  sizeOf(shape);  // It refuses negative extents, and too many elements.
  return shape;
}

std::vector<Slide> gradientSlides(const Call& call, Kind kind, const Shape& x, const Shape& filter,
                                  const Shape& dy) {
  const int channels = filter[filter.size() - 2];
  require(x.back() == channels, "input has ", x.back(), " channels but filter ", filter,
          " expects ", channels);
  return gradientSlidesOf(call, x, tapsOf(filter), dy,
                          filter.back() * (kind == Kind::Depthwise ? channels : 1));
}

/// tfjs lets a transposed convolution ask for a smaller result than its input would fill, and then
/// ignores the rest of that input.
Tensor withoutSurplus(Tensor dy, const Call& call, const Shape& x, const Shape& filter) {
  if (!call.isText("pad")) return dy;
  for (int axis = 1; const Slide& slide : slidesOf(call, x, tapsOf(filter))) {
    if (dy.shape[axis] > slide.output) dy = slice(dy, axis, 0, slide.output);
    ++axis;
  }
  return dy;
}

Tensor inputGradient(const Call& call, Kind kind) {
  const Tensor filter = realInput(call, "filter", rankOf(kind));
  Shape shape = shapeAttribute(call, "inputShape", rankOf(kind));
  if (isChannelsFirst(call)) std::rotate(shape.begin() + 1, shape.begin() + 2, shape.end());
  const Tensor dy = withoutSurplus(imagesOf(call, "dy", rankOf(kind)), call, shape, filter.shape);
  const std::vector<Slide> slides = gradientSlides(call, kind, shape, filter.shape, dy.shape);
  const auto ofImages = kind == Kind::Dense ? convolutionInputGradient : depthwiseInputGradient;
  return fromChannelsLast(kind == Kind::Volume
                              ? volumeInputGradient(dy, filter, {slides[0], slides[1], slides[2]})
                              : ofImages(dy, filter, slides[0], slides[1]),
                          call);
}

Tensor filterGradient(const Call& call, Kind kind) {
  const Tensor x = imagesOf(call, "x", rankOf(kind));
  const Tensor dy = imagesOf(call, "dy", rankOf(kind));
  const Shape shape = shapeAttribute(call, "filterShape", rankOf(kind));
  const std::vector<Slide> slides = gradientSlides(call, kind, x.shape, shape, dy.shape);
  if (sizeOf(shape) == 0) return full(shape, 0, DType::Float32);
  if (kind == Kind::Volume) return volumeFilterGradient(x, dy, {slides[0], slides[1], slides[2]});
  const auto ofImages = kind == Kind::Dense ? convolutionFilterGradient : depthwiseFilterGradient;
  return ofImages(x, dy, slides[0], slides[1]);
}

template <Tensor (*Function)(const Call&, Kind), Kind Of>
Outputs kernel(const Call& call) {
  return {Function(call, Of)};
}

constexpr Kernel table[] = {
    {"Conv2D", kernel<convolution, Kind::Dense>},
    {"Conv2DBackpropFilter", kernel<filterGradient, Kind::Dense>},
    {"Conv2DBackpropInput", kernel<inputGradient, Kind::Dense>},
    {"Conv3D", kernel<convolution, Kind::Volume>},
    {"Conv3DBackpropFilterV2", kernel<filterGradient, Kind::Volume>},
    {"Conv3DBackpropInputV2", kernel<inputGradient, Kind::Volume>},
    {"DepthwiseConv2dNative", kernel<convolution, Kind::Depthwise>},
    {"DepthwiseConv2dNativeBackpropFilter", kernel<filterGradient, Kind::Depthwise>},
    {"DepthwiseConv2dNativeBackpropInput", kernel<inputGradient, Kind::Depthwise>},
    {"FusedConv2D", kernel<convolution, Kind::Dense>},
    {"FusedDepthwiseConv2D", kernel<convolution, Kind::Depthwise>},
};

}  // namespace

Family convolutionKernels() { return table; }

}  // namespace texel::kernels
