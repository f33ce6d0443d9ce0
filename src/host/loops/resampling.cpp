// The arithmetic follows glsl/resize.glsl and glsl/warp.glsl step by step, so that the host and a
// device pick the same pixels.
#include <algorithm>
#include <cmath>

#include "host/loops.h"

namespace texel::host {
namespace {

/// A place along one axis: a pixel, and the weight of the one after it.
struct Coordinate {
  int pixel;
  float fraction = 0;
};

float blend(float a, float b, float fraction) { return fraction == 0 ? a : a + (b - a) * fraction; }

/// Writes one output pixel. `pixelAt(y, x)` gives the channels of an input pixel.
void samplePixel(const auto& pixelAt, Coordinate y, Coordinate x, std::span<Word> out) {
  const int below = y.pixel + static_cast<int>(y.fraction != 0);
  const int right = x.pixel + static_cast<int>(x.fraction != 0);
  const Word* corners[] = {pixelAt(y.pixel, x.pixel), pixelAt(y.pixel, right),
                           pixelAt(below, x.pixel), pixelAt(below, right)};
  if (y.fraction == 0 && x.fraction == 0) {
    for (std::size_t c = 0; c < out.size(); ++c) out[c] = corners[0][c];
    return;
  }
  for (std::size_t c = 0; c < out.size(); ++c) {
    const auto at = [&](int corner) { return std::bit_cast<float>(corners[corner][c]); };
    out[c] =
        toWord(blend(blend(at(0), at(1), x.fraction), blend(at(2), at(3), x.fraction), y.fraction));
  }
}

std::vector<Coordinate> coordinatesOf(const Stretch& axis, Interpolation interpolation) {
  std::vector<Coordinate> coordinates(axis.output);
  for (int o = 0; o < axis.output; ++o) {
    const auto numerator = std::max<std::int64_t>(std::int64_t{o} * axis.step + axis.start, 0);
    Coordinate& at = coordinates[o];
    at.pixel = static_cast<int>(numerator / axis.unit);
    if (interpolation == Interpolation::Bilinear && at.pixel < axis.input - 1) {
      at.fraction = static_cast<float>(numerator % axis.unit) / static_cast<float>(axis.unit);
    }
  }
  return coordinates;
}

/// A place in an image, in pixels. One that is not finite is outside the image.
struct Point {
  float x;
  float y;
};

Point rotated(const Operands& operands, float x, float y) {
  const auto parameter = [&](int index) { return operands.input<float>(2 + index)[0]; };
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

Point pointOf(const Warp& warp, const Operands& operands, int item, int x, int y) {
  if (warp.mapping == Warp::Mapping::Rotation) return rotated(operands, x, y);
  const std::span<const float> parameters = operands.input<float>(2);
  if (warp.mapping == Warp::Mapping::Projection) {
    return projected(warp, &parameters[8 * item], x, y);
  }
  const float* box = &parameters[4 * item];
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

void run(const Resize& primitive, const Operands& operands) {
  const int channels = primitive.channels;
  const int lineSize = primitive.x.input * channels;
  const std::vector<Coordinate> rows = coordinatesOf(primitive.y, primitive.interpolation);
  const std::vector<Coordinate> columns = coordinatesOf(primitive.x, primitive.interpolation);
  const Word* image = operands.input(0).data();
  const auto pixelAt = [&](int y, int x) { return image + y * lineSize + x * channels; };
  for (std::span<Word> out = operands.output(); !out.empty();) {
    for (const Coordinate y : rows) {
      for (const Coordinate x : columns) {
        samplePixel(pixelAt, y, x, out.first(channels));
        out = out.subspan(channels);
      }
    }
    image += primitive.y.input * lineSize;
  }
}

void run(const ResizeGradient& primitive, const Operands& operands) {
  const auto& [outer, axis, inner, interpolation] = primitive;
  const std::vector<Coordinate> coordinates = coordinatesOf(axis, interpolation);
  const float* dy = operands.input<float>(0).data();
  // One input may collect millions of terms, more than a float can add up.
  std::vector<double> sums(axis.input * inner);
  for (int slice = 0; slice < outer; ++slice) {
    std::ranges::fill(sums, 0);
    for (const auto [pixel, fraction] : coordinates) {
      double* sum = &sums[pixel * inner];
      for (int i = 0; i < inner; ++i) sum[i] += dy[i] * (1.0 - fraction);
      for (int i = 0; i < inner && fraction != 0; ++i) sum[inner + i] += dy[i] * double{fraction};
      dy += inner;
    }
    std::ranges::copy(sums, &operands.output<float>()[slice * sums.size()]);
  }
}

void run(const Warp& primitive, const Operands& operands) {
  const int height = primitive.inputHeight;
  const int width = primitive.inputWidth;
  const int channels = primitive.channels;
  const int itemSize = primitive.outputHeight * primitive.outputWidth * channels;
  for (int item = 0; item * itemSize < std::ssize(operands.words); ++item) {
    std::span<Word> out = operands.output().subspan(item * itemSize, itemSize);
    const int image = primitive.mapping == Warp::Mapping::Boxes ? operands.input(3)[item] : item;
    if (image < 0 || image >= primitive.batch) {
      std::ranges::fill(out, 0);
      continue;
    }
    const auto pixelAt = [&](int y, int x) {
      if (y < 0 || y >= height || x < 0 || x >= width) return operands.input(1).data();
      return &operands.input(0)[((image * height + y) * width + x) * channels];
    };
    for (int y = 0; y < primitive.outputHeight; ++y) {
      for (int x = 0; x < primitive.outputWidth; ++x, out = out.subspan(channels)) {
        Point point = pointOf(primitive, operands, item, x, y);
        if (!std::isfinite(point.x) || !std::isfinite(point.y)) point = {-1, -1};
        samplePixel(pixelAt, coordinateOf(point.y, height, primitive.interpolation),
                    coordinateOf(point.x, width, primitive.interpolation), out.first(channels));
      }
    }
  }
}

}  // namespace texel::host
