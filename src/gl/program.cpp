#include "gl/program.h"

#include <emscripten/html5_webgl.h>

#include "core/error.h"

namespace texel::gl {
namespace {

constexpr GLenum completionStatus = 0x91B1;  // From KHR_parallel_shader_compile.

}  // namespace

void requireContext() {
  require(!emscripten_is_webgl_context_lost(emscripten_webgl_get_current_context()),
          "the WebGL context was lost");
}

GLuint compileShader(GLenum type, std::string_view source) {
  const GLuint shader = glCreateShader(type);
  const char* characters = source.data();
  const auto length = static_cast<GLint>(source.size());
  glShaderSource(shader, 1, &characters, &length);
  glCompileShader(shader);
  return shader;
}

LinkedProgram::~LinkedProgram() {
  glDeleteProgram(name_);
  glDeleteShader(shader_);
}

void LinkedProgram::startLinking() {
  if (name_ != 0) return;
  // A lost context may give null for a shader, at which Emscripten's bindings throw.
  requireContext();
  shader_ = compileShader(GL_FRAGMENT_SHADER, source_);
  name_ = glCreateProgram();
  glAttachShader(name_, compiler_.vertexShader);
  glAttachShader(name_, shader_);
  glLinkProgram(name_);
}

bool LinkedProgram::isLinked() {
  GLint isComplete = GL_TRUE;
  if (compiler_.isParallel) glGetProgramiv(name_, completionStatus, &isComplete);
  return isComplete != GL_FALSE;
}

void LinkedProgram::awaitLinking() {
  if (isSetUp_) return;
  startLinking();
  GLint succeeded = GL_FALSE;
  glGetProgramiv(name_, GL_LINK_STATUS, &succeeded);
  if (!succeeded) {
    requireContext();
    char compilerLog[1024] = "";
    char linkerLog[1024] = "";
    glGetShaderInfoLog(shader_, sizeof compilerLog, nullptr, compilerLog);
    glGetProgramInfoLog(name_, sizeof linkerLog, nullptr, linkerLog);
    fail("this device refused a shader: ", compilerLog, linkerLog, "\n", source_);
  }
  bindings_->forget();
  bindings_->program(name_);
  for (int unit = 0; unit < Bindings::units; ++unit) {
    const GLint location = glGetUniformLocation(name_, text("s", unit).c_str());
    if (location >= 0) glUniform1i(location, unit);
  }
  uniformsLocation_ = glGetUniformLocation(name_, "u");
  // Emscripten asks the browser for a location only when that is first used.
  if (uniformsLocation_ >= 0) glUniform4iv(uniformsLocation_, 1, std::array<Word, 4>{}.data());
  isSetUp_ = true;
}

void LinkedProgram::use(std::span<const Word> uniforms) {
  awaitLinking();
  bindings_->program(name_);
  if (std::ranges::equal(uniforms, uniforms_)) return;
  uniforms_.assign(uniforms.begin(), uniforms.end());
  glUniform4iv(uniformsLocation_, static_cast<GLsizei>(uniforms.size() / 4), uniforms.data());
}

bool LinkedProgram::noteDrawTo(Format format) {
  const unsigned with = drawnFormats_ | 1U << static_cast<unsigned>(format);
  return std::exchange(drawnFormats_, with) != with;
}

}  // namespace texel::gl
