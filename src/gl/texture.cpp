#include "gl/texture.h"

#include <array>
#include <numeric>
#include <utility>

namespace texel::gl {

void Bindings::texture(int unit, GLuint texture) {
  if (known_.textures[unit] == texture) return;
  if (!known_.textures[unit]) onNewUnit(unit);
  if (std::exchange(known_.unit, unit) != unit) glActiveTexture(GL_TEXTURE0 + unit);
  glBindTexture(GL_TEXTURE_2D_ARRAY, texture);
  known_.textures[unit] = texture;
}

void Bindings::textures(std::span<const GLuint> textures) {
  // To begin with the active unit saves a call.
  const int count = static_cast<int>(textures.size());
  const int active = known_.unit.value_or(0);
  if (active < count) texture(active, textures[active]);
  for (int unit = count; unit-- > 0;) texture(unit, textures[unit]);
}

void Bindings::activeTexture(GLuint texture) { this->texture(known_.unit.value_or(0), texture); }

void Bindings::framebuffer(GLuint framebuffer) {
  if (std::exchange(known_.framebuffer, framebuffer) == framebuffer) return;
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
}

void Bindings::program(GLuint program) {
  if (std::exchange(known_.program, program) != program) glUseProgram(program);
}

void Bindings::viewport(int top, int width, int height) {
  const std::array viewport{top, width, height};
  if (std::exchange(known_.viewport, viewport) != viewport) glViewport(0, top, width, height);
}

ArrayTexture::ArrayTexture(const plan::TextureShape& shape, Bindings& bindings) : Surface(shape) {
  glGenTextures(1, &name_);
  bindings.forget();
  bindings.activeTexture(name_);
  glTexStorage3D(GL_TEXTURE_2D_ARRAY, 1, encodingOf(shape.format).textureFormat, shape.width,
                 shape.height, shape.layers);
  // With any other filter, even texelFetch reads zeros from a float or an integer texture.
  glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
}

ArrayTexture::~ArrayTexture() {
  for (const Framebuffer& framebuffer : framebuffers_) glDeleteFramebuffers(1, &framebuffer.name);
  glDeleteTextures(1, &name_);
}

void ArrayTexture::bindAsTarget(int firstLayer, int count, Bindings& bindings) {
  for (const Framebuffer& framebuffer : framebuffers_) {
    if (framebuffer.firstLayer == firstLayer && framebuffer.count == count) {
      return bindings.framebuffer(framebuffer.name);
    }
  }
  GLuint name = 0;
  glGenFramebuffers(1, &name);
  framebuffers_.push_back({firstLayer, count, name});
  bindings.forget();
  bindings.framebuffer(name);
  for (int i = 0; i < count; ++i) attachLayer(i, name_, firstLayer + i);
  drawToFirst(count);
}

void attachLayer(int target, GLuint texture, int layer) {
  glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0 + target, texture, 0, layer);
}

void drawToFirst(int targets) {
  std::array<GLenum, 8> attachments{};
  std::iota(attachments.begin(), attachments.end(), GL_COLOR_ATTACHMENT0);
  glDrawBuffers(targets, attachments.data());
}

}  // namespace texel::gl
