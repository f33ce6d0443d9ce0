#include "graph/resampling.h"

#include <cmath>

#include "core/error.h"
#include "graph/elementwise.h"
#include "graph/movement.h"
#include "graph/node.h"
#include "graph/reduction.h"

namespace texel {
namespace {

/// The images in the dtype in which they are sampled.
Tensor samplesOf(const Tensor& images, Interpolation interpolation) {
  require(images.dtype <= DType::Float32, images.dtype, " is not supported");
  return interpolation == Interpolation::Bilinear ? cast(images, DType::Float32) : images;
}

Stretch stretchOf(int input, int output, Interpolation interpolation, Alignment alignment) {
  require(input > 0 && std::int64_t{input} * output <= Stretch::maxProduct,
          "cannot resize an axis of ", input, " pixels to ", output);
  const bool isNearest = interpolation == Interpolation::Nearest;
  const bool joinsCorners = alignment == Alignment::Corners && output > 1;
  const int from = joinsCorners ? input - 1 : input;
  const int to = joinsCorners ? output - 1 : output;
  // Doubled, so that half an output pixel is `from`, and half an input pixel is `to`.
  int start = 0;
  if (alignment == Alignment::Edges) start = isNearest ? from : from - to;
  if (alignment == Alignment::Corners && isNearest) start = to;
  return {input, output, 2 * from, start, 2 * to};
}

/// An axis that is resized by taking every `stride`-th pixel from `first`, `repeats` times each.
struct Selection {
  int first;
  int stride;
  int repeats;
};

std::optional<Selection> selectionOf(const Stretch& axis, Interpolation interpolation) {
  const auto [input, output, step, start, unit] = axis;
  const bool isNearest = interpolation == Interpolation::Nearest;
  if (input == 1) return Selection{0, 1, output};
  if (step % unit == 0 && (isNearest || start % unit == 0)) {
    return Selection{start / unit, step / unit, 1};
  }
  if (isNearest && unit % step == 0 && start < step && output == input * (unit / step)) {
    return Selection{0, 1, unit / step};
  }
  return std::nullopt;
}

void applySelection(View& view, int axis, int output, Selection selection) {
  view.slice(axis, selection.first, output / selection.repeats, selection.stride);
  view.axes.insert(view.axes.begin() + axis + 1, {selection.repeats, 0});
}

Tensor resizeGradientAlong(int axis, const Tensor& dy, int input, Interpolation interpolation,
                           Alignment alignment) {
  if (input == dy.shape[axis]) return dy;
  if (input == 1) return sum(dy, {axis});
  Shape shape = dy.shape;
  shape[axis] = input;
  const ResizeGradient primitive{sizeOf(dy.shape, 0, axis),
                                 stretchOf(input, dy.shape[axis], interpolation, alignment),
                                 sizeOf(dy.shape, axis + 1, dy.rank()), interpolation};
  return record(primitive, {dy.node}, std::move(shape), DType::Float32);
}

/// How to warp, apart from the sizes.
struct Warping {
  Warp::Mapping mapping;
  std::vector<NodeRef> parameters;
  std::span<const double> fill;
  Interpolation interpolation = Interpolation::Nearest;
  Warp::Border border = Warp::Border::Constant;
};

Tensor warp(const Tensor& images, int count, ImageSize size, const Warping& warping) {
  const Tensor source = samplesOf(images, warping.interpolation);
  const int channels = images.extent(3);
  Shape shape{count, size.height, size.width, channels};
  std::vector<Word> words;
  for (const double value : warping.fill) words.push_back(toWord(value, source.dtype));
  const Tensor fill = constant(words, {static_cast<int>(words.size())}, source.dtype);
  if (sizeOf(shape) == 0 || images.size() == 0) return broadcastTo(fill, shape);

  std::vector<NodeRef> inputs{source.node, broadcastTo(fill, {channels}).node};
  for (const NodeRef& parameter : warping.parameters) inputs.push_back(parameter);
  const Warp primitive{images.extent(0), images.extent(1), images.extent(2), size.height,
                       size.width,       channels,         warping.mapping,  warping.interpolation,
                       warping.border};
  return record(primitive, std::move(inputs), std::move(shape), source.dtype);
}

}  // namespace

Tensor resize(const Tensor& images, ImageSize size, Interpolation interpolation,
              Alignment alignment) {
  const Tensor source = samplesOf(images, interpolation);
  Shape shape{images.extent(0), size.height, size.width, images.extent(3)};
  if (sizeOf(shape) == 0) return full(shape, 0, source.dtype);
  const Stretch y = stretchOf(images.extent(1), size.height, interpolation, alignment);
  const Stretch x = stretchOf(images.extent(2), size.width, interpolation, alignment);

  const std::optional<Selection> rows = selectionOf(y, interpolation);
  const std::optional<Selection> columns = selectionOf(x, interpolation);
  if (rows && columns) {
    const Tensor selected = rearrange(images, [&](View& view) {
      applySelection(view, 2, size.width, *columns);
      applySelection(view, 1, size.height, *rows);
    });
    return cast(reshape(selected, std::move(shape)), source.dtype);
  }
  const Resize primitive{y, x, images.extent(3), interpolation};
  return record(primitive, {source.node}, std::move(shape), source.dtype);
}

Tensor Enlargement::of(const Tensor& images) const {
  const Resize primitive{resize.y, resize.x, images.extent(3), resize.interpolation};
  return record(primitive, {images.node},
                {images.extent(0), resize.y.output, resize.x.output, images.extent(3)},
                images.dtype);
}

std::optional<Enlargement> enlargementOf(const Tensor& images) {
  const Node& node = *images.node;
  const auto* resize = node.as<Resize>();
  if (!resize || node.isSettled() || node.inputs[0]->size >= node.size) return std::nullopt;
  const auto& [y, x, channels, interpolation] = *resize;
  if (images.shape != Shape{images.extent(0), y.output, x.output, channels}) return std::nullopt;
  const Shape shape{images.extent(0), y.input, x.input, channels};
  return Enlargement{{node.inputs[0], shape, images.dtype}, *resize};
}

Tensor resizeGradient(const Tensor& dy, ImageSize size, Interpolation interpolation,
                      Alignment alignment) {
  Tensor result = samplesOf(dy, Interpolation::Bilinear);
  const Shape shape{dy.extent(0), size.height, size.width, dy.extent(3)};
  if (sizeOf(shape) == 0 || dy.size() == 0) return full(shape, 0, DType::Float32);
  // Starting with the axis that shrinks more keeps what lies between the two small.
  const bool startsWithRows =
      std::int64_t{size.height} * dy.extent(2) <= std::int64_t{size.width} * dy.extent(1);
  for (const int axis : {startsWithRows ? 1 : 2, startsWithRows ? 2 : 1}) {
    result = resizeGradientAlong(axis, result, shape[axis], interpolation, alignment);
  }
  return result;
}

Tensor rotate(const Tensor& images, double radians, double centerX, double centerY,
              std::span<const double> fill) {
  require(fill.size() == 1 || std::ssize(fill) == images.extent(3), "the fill has ", fill.size(),
          " values but the image has ", images.extent(3), " channels");
  // As inputs rather than fields of the primitive, they let a new angle keep the plan.
  Warping warping{Warp::Mapping::Rotation, {}, fill};
  for (const double value : {std::cos(radians), std::sin(radians), centerX, centerY}) {
    warping.parameters.push_back(scalar(value).node);
  }
  return warp(images, images.extent(0), {images.extent(1), images.extent(2)}, warping);
}

Tensor project(const Tensor& images, const Tensor& transforms, ImageSize size,
               Interpolation interpolation, Warp::Border border, double fill) {
  const Shape expected{images.extent(0), 8};
  require(transforms.shape == expected || transforms.shape == Shape{1, 8},
          "transforms must have shape ", expected, " or [1,8], not ", transforms.shape);
  const Tensor matrices = broadcastTo(cast(transforms, DType::Float32), expected);
  return warp(images, images.extent(0), size,
              {Warp::Mapping::Projection, {matrices.node}, {&fill, 1}, interpolation, border});
}

Tensor cropAndResize(const Tensor& images, const Tensor& boxes, const Tensor& imageIndices,
                     ImageSize size, Interpolation interpolation, double fill) {
  const int crops = imageIndices.size();
  require(boxes.shape == Shape{crops, 4}, "boxes must have shape [", crops,
          ",4], one for each index, not ", boxes.shape);
  return warp(samplesOf(images, Interpolation::Bilinear), crops, size,
              {Warp::Mapping::Boxes,
               {cast(boxes, DType::Float32).node, cast(imageIndices, DType::Int32).node},
               {&fill, 1},
               interpolation});
}

}  // namespace texel
