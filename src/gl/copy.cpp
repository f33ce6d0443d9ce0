#include "gl/copy.h"

#include <array>

namespace texel::gl {
namespace {

void blit(GLuint texture, int width, int height) {
  GLuint framebuffer = 0;
  glGenFramebuffers(1, &framebuffer);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
  glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
  glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
  glDeleteFramebuffers(1, &framebuffer);
}

void drawFrom(GLuint texture) {
  // With the filters that an app may have set, a float texture would read as black.
  GLuint sampler = 0;
  glGenSamplers(1, &sampler);
  glSamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glSamplerParameteri(sampler, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  glActiveTexture(GL_TEXTURE0);
  glBindTexture(GL_TEXTURE_2D, texture);
  glBindSampler(0, sampler);
  glDrawArrays(GL_TRIANGLES, 0, 3);
  glDeleteSamplers(1, &sampler);
}

}  // namespace

void copyToTarget(GLuint texture, int width, int height, LinkedProgram* program,
                  Bindings& bindings) {
  // A source that is smaller than claimed must not leave another tensor's elements showing.
  glClearBufferfv(GL_COLOR, 0, std::array<float, 4>{}.data());
  if (program) {
    program->use({});
    bindings.viewport(0, width, height);
    drawFrom(texture);
  } else {
    blit(texture, width, height);
  }
  bindings.forget();
}

}  // namespace texel::gl
