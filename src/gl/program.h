#pragma once

#include <GLES3/gl3.h>

#include <string>
#include <vector>

#include "gl/texture.h"
#include "runtime/device.h"

namespace texel::gl {

/// What the programs of one context share.
struct Compiler {
  GLuint vertexShader = 0;
  bool isParallel = false;
};

class LinkedProgram final : public GpuProgram {
 public:
  LinkedProgram(std::string source, Compiler compiler, Bindings& bindings)
      : source_(std::move(source)), compiler_(compiler), bindings_(&bindings) {}
  LinkedProgram(const LinkedProgram&) = delete;
  LinkedProgram& operator=(const LinkedProgram&) = delete;
  ~LinkedProgram() override;

  void startLinking() override;
  bool isLinked() override;
  /// Makes every call that waits for the driver's answer, so that `use` makes none.
  void awaitLinking() override;
  /// Makes it the current program, with these uniforms.
  void use(std::span<const Word> uniforms);
  /// Whether this is its first draw to that format.
  bool noteDrawTo(Format format);

  [[nodiscard]] const std::string& source() const { return source_; }

 private:
  std::string source_;
  Compiler compiler_;
  Bindings* bindings_;
  GLuint shader_ = 0;
  GLuint name_ = 0;
  bool isSetUp_ = false;
  unsigned drawnFormats_ = 0;
  GLint uniformsLocation_ = -1;
  std::vector<Word> uniforms_;  ///< As it has them.
};

/// Throws if the current context is lost.
void requireContext();

GLuint compileShader(GLenum type, std::string_view source);

}  // namespace texel::gl
