#include "memory/texture_shape.h"

#include <algorithm>
#include <cmath>

#include "ir/layouts.h"

namespace texel::plan {
namespace {

/// A tiled GPU loads and stores the whole of each target, however little of it a draw covers. So a
/// texture is lent for a quarter of its area at the least, unless it is only a few tiles in all.
constexpr int mostAreaRatio = 4;
constexpr int mostWidthRatio = 4;
constexpr std::int64_t negligibleArea = std::int64_t{64} * 64;

/// The least width at which a layout needs no more than `height` lines.
int narrowestWidth(const Layout& layout, int height) {
  return layout.widthUnit() *
         powerOfTwoAbove(ceilDivide(layout.positions() / layout.widthUnit(), height));
}

/// 0 if any width will do.
int fixedWidth(const TextureRequest& request) {
  return request.layout.mapping == Mapping::Plain ? request.layout.texelsPerRow() : request.width;
}

/// A draw covers whole lines, and GPUs shade whole 2x2 quads.
std::int64_t shadedAt(int width, const Layout& layout) {
  return std::int64_t{roundUp(width, 2)} * roundUp(ceilDivide(layout.positions(), width), 2);
}

/// Tiles are few and costly: 25 rows of them, at four to a line, take the time of 32. The margin of
/// 5% leaves most textures free to be shared.
bool wastesTiles(int width, int narrower, const Layout& layout) {
  return layout.layers > 1 && shadedAt(narrower, layout) * 20 < shadedAt(width, layout) * 19;
}

/// A near square usually wastes the least in its last lines.
int idealWidth(const Layout& layout, int maxSize) {
  const int side = static_cast<int>(std::sqrt(layout.positions() * 2.0));
  int width = narrowestWidth(layout, std::min(side, maxSize));
  while (width > maxSize) width /= 2;
  const int narrowest = std::max(narrowestWidth(layout, maxSize), width / mostWidthRatio);
  for (int narrower = width / 2; narrower >= narrowest; narrower /= 2) {
    if (wastesTiles(width, narrower, layout)) width = narrower;
  }
  return width;
}

}  // namespace

TextureShape shapeFor(const TextureRequest& request) {
  const auto& [layout, fit, maxSize, given, others] = request;
  const int width = fixedWidth(request) > 0 ? fixedWidth(request) : idealWidth(layout, maxSize);
  const int lines = ceilDivide(layout.positions(), width);
  return {layout.format, width, fit == Fit::Roomy ? roomyHeight(lines) : lines, layout.layers};
}

TextureShape shapeToCreate(const TextureRequest& request) {
  TextureShape shape = shapeFor(request);
  const bool isSmall = shape.area() * shape.layers <= negligibleArea;
  if (isSmall && request.fit < Fit::Exact && fixedWidth(request) == 0) {
    shape.width = powerOfTwoAbove(shape.width);
  }
  return shape;
}

int widthWithin(const TextureShape& shape, const TextureRequest& request) {
  if (shape.format != request.layout.format || shape.area() < request.layout.positions()) return 0;
  const TextureShape exact = shapeFor(request);
  if (request.fit >= Fit::Exact && (shape.width != exact.width || shape.height != exact.height)) {
    return 0;
  }
  if (shape.area() > std::max(exact.area() * mostAreaRatio, negligibleArea) ||
      shape.bytes() > exact.bytes() * (request.fit == Fit::Loose ? 64 : 2)) {
    return 0;
  }
  const auto fits = [&](const Layout& other) {
    return widthToFit(shape, {other, Fit::Loose, request.maxSize}) > 0;
  };
  const int width = std::ranges::all_of(request.others, fits) ? widthToFit(shape, request) : 0;
  return width > exact.width && wastesTiles(width, exact.width, request.layout) ? 0 : width;
}

int widthToFit(const TextureShape& shape, const TextureRequest& request) {
  const Layout& layout = request.layout;
  if (shape.format != layout.format || shape.layers < layout.layers) return 0;
  const TextureShape exact = shapeFor(request);
  const int narrowest = narrowestWidth(layout, shape.height);
  const bool isFixed = fixedWidth(request) > 0;
  int width = isFixed ? exact.width : std::max(narrowest, exact.width);
  while (!isFixed && width > shape.width && width > narrowest) width /= 2;
  const bool fits =
      width >= narrowest && width <= shape.width && width <= mostWidthRatio * exact.width;
  return fits && std::max(shape.width, shape.height) <= request.maxSize ? width : 0;
}

int widestFor(const Layout& layout, int maxSize) {
  return mostWidthRatio * idealWidth(layout, maxSize);
}

}  // namespace texel::plan
