#pragma once

#include <GLES3/gl3.h>

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/texture_pool.h"

namespace texel::gl {

/// Skips the GL calls that would change nothing.
class Bindings {
 public:
  static constexpr int units = 16;

  /// Binds each to the unit of its place.
  void textures(std::span<const GLuint> textures);
  /// Binds a texture to whichever unit is active, for an upload.
  void activeTexture(GLuint texture);
  void framebuffer(GLuint framebuffer);
  void program(GLuint program);
  void viewport(int top, int width, int height);
  /// For when other code has used the context, and for each new object: it may have the name of a
  /// deleted one, which is still believed to be bound.
  void forget() { known_ = {}; }

  /// Comes before a unit is used for the first time since `forget`.
  std::function<void(int unit)> onNewUnit = [](int /*unit*/) {};

 private:
  void texture(int unit, GLuint texture);

  /// Each is empty while it is unknown. That is not 0, which says that nothing is bound.
  struct {
    std::array<std::optional<GLuint>, units> textures;
    std::optional<int> unit;
    std::optional<GLuint> framebuffer;
    std::optional<GLuint> program;
    std::optional<std::array<int, 3>> viewport;
  } known_;
};

/// What can be drawn to.
class Surface : public plan::Texture {
 public:
  using Texture::Texture;

  /// Binds a framebuffer whose targets are `count` layers from `firstLayer`.
  virtual void bindAsTarget(int firstLayer, int count, Bindings& bindings) = 0;
};

/// An array texture, and the framebuffers that draw to it: changing attachments is slow.
class ArrayTexture final : public Surface {
 public:
  ArrayTexture(const plan::TextureShape& shape, Bindings& bindings);
  ~ArrayTexture() override;

  void bindAsTarget(int firstLayer, int count, Bindings& bindings) override;
  [[nodiscard]] GLuint name() const { return name_; }

 private:
  struct Framebuffer {
    int firstLayer;
    int count;
    GLuint name;
  };

  GLuint name_ = 0;
  std::vector<Framebuffer> framebuffers_;
};

/// The texture of storage that came from the pool.
inline ArrayTexture& textureOf(const Storage& storage) {
  return static_cast<ArrayTexture&>(static_cast<const plan::Loan&>(storage).texture());
}

inline GLenum pixelFormatOf(const Layout& layout) {
  return encodingOf(layout.format).isInteger() ? GL_RGBA_INTEGER : GL_RGBA;
}

/// These set up the framebuffer that is bound.
void attachLayer(int target, GLuint texture, int layer);
void drawToFirst(int targets);

}  // namespace texel::gl
