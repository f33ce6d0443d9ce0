#pragma once

#include <functional>
#include <list>
#include <memory>

#include "memory/texture_shape.h"

namespace texel::plan {

/// Memory on a device. Each device has a kind of its own.
class Texture {
 public:
  explicit Texture(const TextureShape& shape) : shape(shape) {}
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;
  virtual ~Texture() = default;

  const TextureShape shape;
};

class TexturePool;
using Textures = std::list<std::unique_ptr<Texture>>;

/// Storage in a texture, which goes back to its pool with the last reference.
class Loan final : public Storage, public std::enable_shared_from_this<Loan> {
 public:
  Loan(const Layout& layout, int width, Textures::iterator texture, std::weak_ptr<TexturePool> pool,
       int maxSize)
      : Storage(layout, width), texture_(texture), pool_(std::move(pool)), maxSize_(maxSize) {}
  /// Of something that is only drawn to, and belongs to no pool.
  Loan(const Layout& layout, int width, std::unique_ptr<Texture> texture)
      : Storage(layout, width), texture_(own_.insert(own_.end(), std::move(texture))) {}
  ~Loan() override;

  /// A pool lives as long as its device does.
  [[nodiscard]] bool isLost() const override {
    return pool_.expired() || (isSpoiled && *isSpoiled);
  }
  [[nodiscard]] const void* textureId() const override { return &texture(); }
  [[nodiscard]] int rowCapacity() const override { return hasRoom ? texture().shape.height : 0; }
  StorageRef grownTo(const Layout& longer) override;
  StorageRef reusedFor(const Layout& other) override;
  /// It is deleted with the pool, while its own context is still the current one.
  [[nodiscard]] Texture& texture() const { return **texture_; }
  [[nodiscard]] int height() const { return ceilDivide(layout.positions(), width); }
  /// The lines that hold some rows.
  [[nodiscard]] Rows linesOf(Rows rows) const {
    const int texels = layout.texelsPerRow();
    return {rows.first / layout.layers * texels / width,
            ceilDivide(ceilDivide(rows.end, layout.layers) * texels, width)};
  }

  /// Shared by all storage that one refusal by the driver would leave in doubt.
  std::shared_ptr<const bool> isSpoiled;
  bool hasRoom = false;  ///< The lines after its own are free for it to grow into.

 private:
  std::shared_ptr<Loan> share(const Layout& other, int otherWidth);

  Textures own_;
  Textures::iterator texture_;
  std::weak_ptr<TexturePool> pool_;
  int maxSize_ = 0;
  std::shared_ptr<Loan> holder_;  ///< If this only shares a texture, the loan that gives it back.
};

/// Reuses textures. Addressing is by uniforms, so any that is large enough will do.
class TexturePool : public std::enable_shared_from_this<TexturePool> {
 public:
  /// Gives null if the device has no room.
  using Create = std::function<std::unique_ptr<Texture>(const TextureShape&)>;

  /// Bounds the search for a texture, and the driver's objects that tiny ones keep alive.
  static constexpr std::size_t maxFreeTextures = 512;

  explicit TexturePool(Create create) : create_(std::move(create)) {}

  std::shared_ptr<Loan> acquire(const TextureRequest& request);
  /// Takes a texture back, and deletes it unless it is `isSound`.
  void release(Textures::iterator texture, bool isSound);
  /// Deletes the textures that have been free longest, until the rest hold at most `bytes`.
  void trim(std::int64_t bytes);
  void setMaxFreeBytes(std::int64_t bytes) { trim(maxFreeBytes_ = bytes); }

  [[nodiscard]] std::int64_t allocatedBytes() const { return allocatedBytes_; }
  [[nodiscard]] std::int64_t freeBytes() const { return freeBytes_; }

 private:
  std::unique_ptr<Texture> create(const TextureShape& shape);

  Create create_;
  Textures lent_;
  Textures free_;  ///< Oldest first.
  std::int64_t allocatedBytes_ = 0;
  std::int64_t freeBytes_ = 0;
  std::int64_t maxFreeBytes_ = 0;
};

}  // namespace texel::plan
