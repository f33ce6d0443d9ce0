#pragma once

#include <initializer_list>
#include <string>
#include <utility>

#include "core/text.h"
#include "shader/pass.h"

namespace texel::shader {

constexpr const char* scalarType(DType dtype) { return dtype == DType::Float32 ? "float" : "int"; }
constexpr const char* texelType(DType dtype) { return dtype == DType::Float32 ? "vec4" : "ivec4"; }

/// The quickest function of glsl/library/lanes.glsl that takes an index below `count` apart.
constexpr const char* peelFor(int count) { return count <= 1 << 20 ? "peelShort" : "peel"; }

/// Builds a shader's code along with the uniforms that it refers to.
class Writer {
 public:
  void line(const auto&... pieces) { append(code_, pieces..., "\n"); }
  /// `name` may end in the macro's parameters.
  void define(std::string_view name, const auto&... value) {
    line("#define ", name, " ", value...);
  }

  /// Ends the macros of the code since the last call, so that the next stage may use their names.
  /// With a `suffix`, which is added to them, it may use those of the functions and arrays too.
  void endScope(std::string_view suffix);

  /// GLSL for an int, or a vector of up to four, that has this value at run time.
  std::string uniform(std::initializer_list<int> values);
  std::string uniform(int value) { return uniform({value}); }
  /// GLSL for a scalar of the dtype with these bits.
  std::string scalar(Word bits, DType dtype);
  /// GLSL for a scalar that is bound at each draw.
  std::string constant(int source, DType dtype);

  /// Declares a load's texture, once, and gives its name `s`, with which go `ivec3 sRow(int row)`
  /// and `sTexel(ivec3 row, int column)`. Only an inner loop is worth a program for each mapping.
  std::string sampler(const Load& load, DType dtype, bool isForInnerLoop = false);
  /// Gives a name for a load that is inlined; the caller defines the two functions.
  std::string addInlined(const Load& load);
  [[nodiscard]] bool knowsInlined(const Load& load) const;

  [[nodiscard]] Shader finish() &&;

 private:
  /// Starts a new vector of the uniforms, and gives its number.
  int nextVector();

  std::string samplers_;
  std::string earlierScopes_;
  std::string code_;
  std::vector<int> inlinedValues_;
  Shader shader_;
};

}  // namespace texel::shader
