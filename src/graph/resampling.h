// Resampling images [batch, height, width, channels]. Bilinear interpolation gives float32, and
// taking the nearest pixel keeps the dtype.
#pragma once

#include <optional>
#include <span>

#include "graph/primitives/resampling.h"
#include "graph/tensor.h"

namespace texel {

/// What a resized image has in common with its original.
enum class Alignment : std::uint8_t {
  Origin,   ///< The centre of the first pixel.
  Corners,  ///< The centres of the first and the last pixel.
  Edges,    ///< The outer edges: TensorFlow's half-pixel centres.
};

struct ImageSize {
  int height;
  int width;
};

Tensor resize(const Tensor& images, ImageSize size, Interpolation interpolation,
              Alignment alignment);

/// Images that are still to be enlarged.
struct Enlargement {
  Tensor source;
  Resize resize;

  /// The same enlargement of other images, which may have other channels.
  [[nodiscard]] Tensor of(const Tensor& images) const;
};

/// What `images` are, if they are a resize to more pixels that nothing has begun to compute.
std::optional<Enlargement> enlargementOf(const Tensor& images);

/// The gradient of `resize` with respect to images of the given size.
Tensor resizeGradient(const Tensor& dy, ImageSize size, Interpolation interpolation,
                      Alignment alignment);

/// Turns counterclockwise about a centre that is given in pixels. `fill` has one value, or one for
/// each channel.
Tensor rotate(const Tensor& images, double radians, double centerX, double centerY,
              std::span<const double> fill);

/// `transforms`, [batch or 1, 8], take output pixels to input pixels.
Tensor project(const Tensor& images, const Tensor& transforms, ImageSize size,
               Interpolation interpolation, Warp::Border border, double fill);

/// A box is y and x of its first and of its last pixel, as fractions of the image. Gives float32.
Tensor cropAndResize(const Tensor& images, const Tensor& boxes, const Tensor& imageIndices,
                     ImageSize size, Interpolation interpolation, double fill);

}  // namespace texel
