// Which textures can hold a layout.
#pragma once

#include "ir/program.h"

namespace texel::plan {

struct TextureShape {
  Format format;
  int width;
  int height;
  int layers;

  [[nodiscard]] std::int64_t area() const { return std::int64_t{width} * height; }
  [[nodiscard]] std::int64_t bytes() const { return area() * layers * bytesPerTexel(format); }
};

struct TextureRequest {
  Layout layout;
  Fit fit;
  int maxSize;
  int width = 0;                        ///< 0 leaves it to the layout's mapping and the pool.
  std::span<const Layout> others = {};  ///< Smaller ones, which will take turns with it.
};

/// The smallest that serves a request.
TextureShape shapeFor(const TextureRequest& request);

/// That, or a little wider: a small tensor that is wider each time, as a decoder's scores are, then
/// still fits.
TextureShape shapeToCreate(const TextureRequest& request);

/// The width at which a texture serves a request; 0 if it is too small, or too large.
int widthWithin(const TextureShape& shape, const TextureRequest& request);

/// The same for a texture that may be of any size.
int widthToFit(const TextureShape& shape, const TextureRequest& request);

/// The greatest width at which any texture serves a layout. The others divide it.
int widestFor(const Layout& layout, int maxSize);

}  // namespace texel::plan
