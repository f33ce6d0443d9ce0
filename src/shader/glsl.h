// The files of glsl/, which the build embeds without their comments.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace texel::shader {

struct GlslFile {
  std::string_view name;  ///< Its path within glsl/, without the ending.
  std::string_view text;
};

/// Defined by the build; see tools/embed-glsl.cmake.
std::span<const GlslFile> glslFiles();

std::string_view glslFile(std::string_view name);

bool isNameCharacter(char c);

/// The functions and constants of glsl/library that `code` needs, each after those it needs itself.
/// Leaving the rest out keeps the driver from parsing it for every program.
std::string libraryFor(std::string_view code);

}  // namespace texel::shader
