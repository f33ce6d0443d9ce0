// GLSL has one namespace, and a program may hold several stages, each written as if it were alone.
#pragma once

#include <string>
#include <string_view>

namespace texel::shader {

/// Adds a suffix to the names of the functions and arrays that `code` declares at a line's start.
std::string withSuffix(std::string_view code, std::string_view suffix);

/// An `#undef` for each macro that `code` may define.
std::string undefinitionsOf(std::string_view code);

}  // namespace texel::shader
