#include "runtime/texture_pool.h"

#include <algorithm>

#include "core/error.h"

namespace texel::plan {

Loan::~Loan() {
  if (const auto pool = pool_.lock(); pool && !holder_) pool->release(texture_, !isLost());
}

StorageRef Loan::grownTo(const Layout& longer) {
  const auto grown = share(longer, width);
  grown->hasRoom = std::exchange(hasRoom, false);
  return grown;
}

StorageRef Loan::reusedFor(const Layout& other) {
  return share(other, widthToFit(texture().shape, {other, Fit::Loose, maxSize_}));
}

std::shared_ptr<Loan> Loan::share(const Layout& other, int otherWidth) {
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
    width = shapeFor(request).width;
    best = lent_.insert(lent_.end(), create(shapeToCreate(request)));
  } else {
    width = widthWithin((*best)->shape, request);
    lent_.splice(lent_.end(), free_, best);
    freeBytes_ -= (*best)->shape.bytes();
  }
  auto loan =
      std::make_shared<Loan>(request.layout, width, best, weak_from_this(), request.maxSize);
  loan->hasRoom = request.fit == Fit::Roomy;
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
