#include "plan/texture_pool.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"

namespace texel::plan {
namespace {

/// A tiled GPU loads and stores the whole of each target, however little of it a draw covers. So a
/// texture is lent for a quarter of its area at the least, unless it is only a few tiles in all.
constexpr int mostAreaRatio = 4;
constexpr int mostWidthRatio = 4;
constexpr std::int64_t negligibleArea = std::int64_t{64} * 64;

int powerOfTwoAbove(int value) {
  return static_cast<int>(std::bit_ceil(static_cast<unsigned>(value)));
}

/// 16, 24, 32, 48 and so on. As a tensor grows, each of its rows is then copied a few times in all.
int roomyHeight(int rows) {
  const int height = std::max(powerOfTwoAbove(rows), 16);
  return height > 16 && rows <= height / 4 * 3 ? height / 4 * 3 : height;
}

/// The least width at which a layout needs no more than `height` lines.
int narrowestWidth(const Layout& layout, int height) {
  return layout.widthUnit() *
         powerOfTwoAbove(ceilDivide(layout.positions() / layout.widthUnit(), height));
}

/// 0 if any width will do.
int fixedWidth(const TextureRequest& request) {
  return request.layout.mapping == Mapping::Plain ? request.layout.texelsPerRow() : request.width;
}

/// A near square wastes the least in its last line, and in the 2x2 quads that GPUs shade.
int idealWidth(const Layout& layout, int maxSize) {
  const int side = static_cast<int>(std::sqrt(layout.positions() * 2.0));
  int width = narrowestWidth(layout, std::min(side, maxSize));
  while (width > maxSize) width /= 2;
  return width;
}

}  // namespace

TextureShape shapeFor(const TextureRequest& request) {
  const auto& [layout, fit, maxSize, given] = request;
  const int width = fixedWidth(request) > 0 ? fixedWidth(request) : idealWidth(layout, maxSize);
  const int lines = ceilDivide(layout.positions(), width);
  return {layout.format, width, fit == Fit::Roomy ? roomyHeight(lines) : lines, layout.layers};
}

int widthWithin(const TextureShape& shape, const TextureRequest& request) {
  const Layout& layout = request.layout;
  if (shape.format != layout.format || shape.layers < layout.layers ||
      shape.area() < layout.positions()) {
    return 0;
  }
  const TextureShape exact = shapeFor(request);
  if (request.fit >= Fit::Exact && (shape.width != exact.width || shape.height != exact.height)) {
    return 0;
  }
  if (shape.area() > std::max(exact.area() * mostAreaRatio, negligibleArea) ||
      shape.bytes() > exact.bytes() * (request.fit == Fit::Loose ? 64 : 2)) {
    return 0;
  }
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

Loan::~Loan() {
  if (const auto pool = pool_.lock(); pool && !holder_) pool->release(texture_, !isLost());
}

StorageRef Loan::grownTo(const Layout& longer, std::span<const Storage* const> inputs) {
  Layout grown = layout;
  grown.size = longer.size;
  const auto sharesTexture = [&](const Storage* input) {
    return &static_cast<const Loan*>(input)->texture() == &texture();
  };
  const TextureShape& shape = texture().shape;
  const bool hasRoom = shape.width == width && shape.height == roomyHeight(longer.rows());
  if (hasGrown_ || isLost() || grown != longer || !hasRoom ||
      std::ranges::count_if(inputs, sharesTexture) > 1) {
    return nullptr;
  }
  hasGrown_ = true;
  return share(longer, width);
}

StorageRef Loan::reusedFor(const Layout& other) {
  const int otherWidth = widthWithin(texture().shape, {other, Fit::Loose, maxSize_});
  return otherWidth > 0 && !isLost() ? share(other, otherWidth) : nullptr;
}

StorageRef Loan::share(const Layout& other, int otherWidth) {
  auto loan = std::make_shared<Loan>(other, otherWidth, texture_, pool_, maxSize_);
  loan->holder_ = holder_ ? holder_ : shared_from_this();
  return loan;
}

std::shared_ptr<Loan> TexturePool::acquire(const TextureRequest& request) {
  auto best = free_.end();
  for (auto texture = free_.begin(); texture != free_.end(); ++texture) {
    const TextureShape& shape = (*texture)->shape;
    const bool isSmaller = best == free_.end() || shape.bytes() < (*best)->shape.bytes();
    if (isSmaller && widthWithin(shape, request) > 0) best = texture;
  }
  int width = 0;
  if (best == free_.end()) {
    TextureShape shape = shapeFor(request);
    width = shape.width;
    // A small tensor that is a little wider each time, as a decoder's scores are, then still fits.
    if (request.fit < Fit::Exact && fixedWidth(request) == 0 &&
        shape.area() * shape.layers <= negligibleArea) {
      shape.width = powerOfTwoAbove(width);
    }
    best = lent_.insert(lent_.end(), create(shape));
  } else {
    width = widthWithin((*best)->shape, request);
    lent_.splice(lent_.end(), free_, best);
    freeBytes_ -= (*best)->shape.bytes();
  }
  return std::make_shared<Loan>(request.layout, width, best, weak_from_this(), request.maxSize);
}

std::unique_ptr<Texture> TexturePool::create(const TextureShape& shape) {
  auto texture = create_(shape);
  if (!texture) {
    trim(0);
    texture = create_(shape);
  }
  require(texture != nullptr, "the GPU is out of memory: it refused a texture of ", shape.bytes(),
          " bytes, with ", allocatedBytes_, " bytes in use");
  allocatedBytes_ += shape.bytes();
  return texture;
}

void TexturePool::release(Textures::iterator texture, bool isSound) {
  const std::int64_t bytes = (*texture)->shape.bytes();
  if (!isSound) {
    allocatedBytes_ -= bytes;
    lent_.erase(texture);
    return;
  }
  freeBytes_ += bytes;
  free_.splice(free_.end(), lent_, texture);
  trim(maxFreeBytes_);
}

void TexturePool::trim(std::int64_t bytes) {
  while (freeBytes_ > bytes || free_.size() > maxFreeTextures) {
    freeBytes_ -= free_.front()->shape.bytes();
    allocatedBytes_ -= free_.front()->shape.bytes();
    free_.pop_front();
  }
}

}  // namespace texel::plan
