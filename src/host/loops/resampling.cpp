// The arithmetic follows glsl/resize.glsl and glsl/warp.glsl step by step, so that the host and a
// device pick the same pixels.
#include <algorithm>
#include <array>
#include <cmath>

#include "host/loops.h"
#include "host/loops/simd.h"

namespace texel::host {
namespace {

/// A place along one axis: a pixel, and the weight of the one after it.
struct Coordinate {
  int pixel;
  float fraction = 0;
};

/// Takes one channel at a time, or a vector of them. Unless `HasZeros`, neither fraction is 0.
template <typename Lanes, bool HasZeros>
[[gnu::always_inline]] inline void blendCorners(const std::array<const Word*, 4>& corners, float y,
                                                float x, std::span<Word> out) {
  constexpr int lanes = countOf<Lanes>;
  const auto blend = [](Lanes a, Lanes b, float fraction) {
    return HasZeros && fraction == 0 ? a : a + (b - a) * fraction;
  };
  const int channels = static_cast<int>(out.size());
  TEXEL_AS_WRITTEN
  for (int next = 0; next < channels; next += lanes) {
    const int channel = std::min(next, channels - lanes);
    const auto at = [&](int corner) { return load<Lanes>(corners[corner] + channel); };
    store(&out[channel], blend(blend(at(0), at(1), x), blend(at(2), at(3), x), y));
  }
}

/// Writes one output pixel. `pixelAt(y, x)` gives the channels of an input pixel.
void samplePixel(const auto& pixelAt, Coordinate y, Coordinate x, std::span<Word> out) {
  if (y.fraction == 0 && x.fraction == 0) {
    return copyWords(pixelAt(y.pixel, x.pixel), static_cast<int>(out.size()), out.data());
  }
  const int below = y.pixel + static_cast<int>(y.fraction != 0);
  const int right = x.pixel + static_cast<int>(x.fraction != 0);
  const std::array corners{pixelAt(y.pixel, x.pixel), pixelAt(y.pixel, right),
                           pixelAt(below, x.pixel), pixelAt(below, right)};
  if (out.size() < 4) {
    blendCorners<float, true>(corners, y.fraction, x.fraction, out);
  } else if (y.fraction == 0 || x.fraction == 0) {
    blendCorners<Floats, true>(corners, y.fraction, x.fraction, out);
  } else {
    blendCorners<Floats, false>(corners, y.fraction, x.fraction, out);
  }
}

const Coordinate* coordinatesOf(const Stretch& axis, Interpolation interpolation, Work& work) {
  Coordinate* coordinates = work.allocate<Coordinate>(axis.output).data();
  const auto locate = [=](Range outputs, Word* /*scratch*/) {
    for (int o = outputs.first; o < outputs.end; ++o) {
      const auto numerator = std::max<std::int64_t>(std::int64_t{o} * axis.step + axis.start, 0);
      Coordinate& at = coordinates[o] = {static_cast<int>(numerator / axis.unit)};
      if (interpolation == Interpolation::Bilinear && at.pixel < axis.input - 1) {
        at.fraction = static_cast<float>(numerator % axis.unit) / static_cast<float>(axis.unit);
      }
    }
  };
  work.add({.units = axis.output, .nanoseconds = 10, .run = locate});
  return coordinates;
}

/// A place in an image, in pixels. One that is not finite is outside the image.
struct Point {
  float x;
  float y;
};

/// The inputs of a warp's mapping.
using Parameters = std::array<const float*, 4>;

Point rotated(const Parameters& parameters, float x, float y) {
  const auto parameter = [&](int index) { return *parameters[index]; };
  const float cosine = parameter(0);
  const float sine = parameter(1);
  const Point center{parameter(2), parameter(3)};
  x -= center.x;
  y -= center.y;
  return {x * cosine - y * sine + center.x, x * sine + y * cosine + center.y};
}

float foldInside(float at, float extent, Warp::Border border) {
  if (border == Warp::Border::Constant || !std::isfinite(at)) return at;
  const float last = extent - 1;
  if (border == Warp::Border::Reflect) {
    at -= 2 * extent * std::floor(at / (2 * extent));
    at = std::min(at, extent + last - at);
  } else if (border == Warp::Border::Wrap && (at < 0 || at > last)) {
    at -= extent * (std::trunc(at / std::max(last, 1.0F)) - static_cast<float>(at < 0));
  }
  return std::clamp(at, 0.0F, last);
}

Point projected(const Warp& warp, const float* matrix, float x, float y) {
  const float divisor = matrix[6] * x + matrix[7] * y + 1;
  const auto along = [&](const float* row, int extent) {
    return foldInside((row[0] * x + row[1] * y + row[2]) / divisor, extent, warp.border);
  };
  return {along(matrix, warp.inputWidth), along(matrix + 3, warp.inputHeight)};
}

/// The place of pixel `index` of `count`, from one side of a box to the other. It is rounded step
/// by step as in TensorFlow, since that decides which pixel is the nearest at a tie.
float alongBox(float from, float to, int index, int count, int extent) {
  const auto last = static_cast<float>(extent - 1);
  const auto isInside = [&](float at) { return at >= 0 && at <= last; };
  float at = count == 1 ? (from + to) / 2 * last
                        : from * last + index * ((to - from) * last / (count - 1));
  if (index > 0 && index == count - 1 && !isInside(at)) at = to * last;
  return isInside(at) ? at : NAN;
}

Point pointOf(const Warp& warp, const Parameters& parameters, int item, int x, int y) {
  if (warp.mapping == Warp::Mapping::Rotation) return rotated(parameters, x, y);
  if (warp.mapping == Warp::Mapping::Projection) {
    return projected(warp, parameters[0] + 8 * item, x, y);
  }
  const float* box = parameters[0] + 4 * item;
  return {alongBox(box[1], box[3], x, warp.outputWidth, warp.inputWidth),
          alongBox(box[0], box[2], y, warp.outputHeight, warp.inputHeight)};
}

Coordinate coordinateOf(float at, int extent, Interpolation interpolation) {
  at = std::clamp(at, -1.0F, extent + 1.0F);
  const Coordinate exact{static_cast<int>(std::floor(at)), at - std::floor(at)};
  if (interpolation == Interpolation::Bilinear) return exact;
  return {exact.pixel + static_cast<int>(exact.fraction >= 0.5F)};
}

}  // namespace

void addTasks(const Resize& primitive, Operands& operands) {
  const int channels = primitive.channels;
  const int lineSize = primitive.x.input * channels;
  const Coordinate* rows = coordinatesOf(primitive.y, primitive.interpolation, operands.work);
  const Coordinate* columns = coordinatesOf(primitive.x, primitive.interpolation, operands.work);
  const Word* images = operands.input(0);
  const auto resizeLine = [=, &primitive, out = operands.words](int line, Range part) {
    const Word* image = images + line / primitive.y.output * primitive.y.input * lineSize;
    const auto pixelAt = [&](int y, int x) { return image + y * lineSize + x * channels; };
    const Coordinate y = rows[line % primitive.y.output];
    const std::span<Word> pixels = out.subspan(line * primitive.x.output * channels);
    for (int x = part.first; x < part.end; ++x) {
      samplePixel(pixelAt, y, columns[x], pixels.subspan(x * channels, channels));
    }
  };
  operands.write({.units = operands.size() / channels,
                  .nanoseconds = 3 + 0.4 * channels,
                  .run = [=, width = primitive.x.output](Range pixels, Word* /*scratch*/) {
                    forEachLine(pixels, width, resizeLine);
                  }});
}

void addTasks(const ResizeGradient& primitive, Operands& operands) {
  const Stretch axis = primitive.axis;
  const int inner = primitive.inner;
  const int sliceSize = axis.input * inner;
  const Coordinate* coordinates = coordinatesOf(axis, primitive.interpolation, operands.work);
  const float* terms = operands.input<float>(0);
  const auto collect = [=, out = operands.output<float>()](int slice, Range steps, Word* scratch) {
    // One input may collect millions of terms, more than a float can add up.
    auto* sums = reinterpret_cast<double*>(scratch);
    if (steps.first == 0) std::fill_n(sums, sliceSize, 0);
    const float* dy = terms + (slice * axis.output + steps.first) * inner;
    for (const auto [pixel, fraction] : std::span(coordinates + steps.first, steps.size())) {
      double* sum = &sums[pixel * inner];
      for (int i = 0; i < inner; ++i) sum[i] += dy[i] * (1.0 - fraction);
      for (int i = 0; i < inner && fraction != 0; ++i) sum[inner + i] += dy[i] * double{fraction};
      dy += inner;
    }
    if (steps.end == axis.output) std::copy_n(sums, sliceSize, out + slice * sliceSize);
  };
  operands.work.add(
      taskOf({primitive.outer, axis.output, 2.5 * inner, sliceSize * wordsIn<double>, collect}));
}

void addTasks(const Warp& primitive, Operands& operands) {
  const int height = primitive.inputHeight;
  const int width = primitive.inputWidth;
  const int channels = primitive.channels;
  const Word* images = operands.input(0);
  const Word* border = operands.input(1);
  const int* sources = primitive.mapping == Warp::Mapping::Boxes ? operands.input(3) : nullptr;
  Parameters parameters{};
  for (int i = 2; i < std::ssize(operands.inputs); ++i) {
    parameters[i - 2] = operands.input<float>(i);
  }
  const auto warpLine = [=, &primitive, words = operands.words](int line, Range part) {
    const int item = line / primitive.outputHeight;
    const int image = sources ? sources[item] : item;
    std::span<Word> out = words.subspan((line * primitive.outputWidth + part.first) * channels,
                                        part.size() * channels);
    if (image < 0 || image >= primitive.batch) {
      std::ranges::fill(out, 0);
      return;
    }
    const auto pixelAt = [&](int y, int x) {
      if (y < 0 || y >= height || x < 0 || x >= width) return border;
      return images + ((image * height + y) * width + x) * channels;
    };
    for (int x = part.first; x < part.end; ++x, out = out.subspan(channels)) {
      Point point = pointOf(primitive, parameters, item, x, line % primitive.outputHeight);
      if (!std::isfinite(point.x) || !std::isfinite(point.y)) point = {-1, -1};
      samplePixel(pixelAt, coordinateOf(point.y, height, primitive.interpolation),
                  coordinateOf(point.x, width, primitive.interpolation), out.first(channels));
    }
  };
  operands.write({.units = operands.size() / channels,
                  .nanoseconds = 20.0 + channels,
                  .run = [=, length = primitive.outputWidth](Range pixels, Word* /*scratch*/) {
                    forEachLine(pixels, length, warpLine);
                  }});
}

}  // namespace texel::host
