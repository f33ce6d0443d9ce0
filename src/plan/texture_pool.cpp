#include "plan/texture_pool.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"

namespace texel::plan {
namespace {

/// A tiled GPU loads and stores the whole of each target, however little of it a draw covers. So a
/// texture is lent for a quarter of its area at the least, unless it is only a few tiles in all.
constexpr int mostAreaRatio = 4;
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

/// A near square wastes the least in its last line, and in the 2x2 quads that GPUs shade.
int idealWidth(const Layout& layout, int maxSize) {
  const int side = static_cast<int>(std::sqrt(layout.positions() * 2.0));
  int width = narrowestWidth(layout, std::min(side, maxSize));
  while (width > maxSize) width /= 2;
  return width;
}

/// The width at which a request fits a texture; 0 if there is none.
int widthWithin(const TextureShape& shape, const TexturePool::Request& request, int ideal) {
  const int narrowest = narrowestWidth(request.layout, shape.height);
  int width = request.width > 0 ? request.width : std::max(narrowest, ideal);
  while (request.width == 0 && width > shape.width && width > narrowest) width /= 2;
  const bool fits = width >= narrowest && width <= shape.width && width <= 4 * ideal;
  return fits && std::max(shape.width, shape.height) <= request.maxSize ? width : 0;
}

}  // namespace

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
  auto loan = std::make_shared<Loan>(longer, width, texture_, pool_);
  loan->holder_ = holder_ ? holder_ : shared_from_this();
  return loan;
}

std::shared_ptr<Loan> TexturePool::acquire(Request request) {
  const Layout& layout = request.layout;
  if (layout.mapping == Mapping::Plain) request.width = layout.texelsPerRow();
  const int ideal = request.width > 0 ? request.width : idealWidth(layout, request.maxSize);
  const int lines = ceilDivide(layout.positions(), ideal);
  const TextureShape exact{layout.format, ideal,
                           request.fit == Fit::Roomy ? roomyHeight(lines) : lines, layout.layers};
  const std::int64_t mostArea = std::max(exact.area() * mostAreaRatio, negligibleArea);
  std::int64_t tooLarge = exact.bytes() * (request.fit == Fit::Loose ? 64 : 2) + 1;
  auto best = free_.end();
  for (auto texture = free_.begin(); texture != free_.end(); ++texture) {
    const TextureShape& shape = (*texture)->shape;
    const bool isExact = shape.width == exact.width && shape.height == exact.height;
    if (request.fit >= Fit::Exact && !isExact) continue;
    if (shape.format == layout.format && shape.layers >= layout.layers &&
        shape.bytes() < tooLarge && shape.area() <= mostArea &&
        widthWithin(shape, request, ideal) > 0) {
      best = texture;
      tooLarge = shape.bytes();
    }
  }
  if (best == free_.end()) {
    // A small tensor that is a little wider each time, as a decoder's scores are, then still fits.
    TextureShape shape = exact;
    if (request.fit < Fit::Exact && request.width == 0 &&
        exact.area() * exact.layers <= negligibleArea) {
      shape.width = powerOfTwoAbove(ideal);
    }
    return std::make_shared<Loan>(layout, ideal, lent_.insert(lent_.end(), create(shape)),
                                  weak_from_this());
  }
  const TextureShape& shape = (*best)->shape;
  auto loan =
      std::make_shared<Loan>(layout, widthWithin(shape, request, ideal), best, weak_from_this());
  lent_.splice(lent_.end(), free_, best);
  freeBytes_ -= shape.bytes();
  return loan;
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
