#include "shader/scope.h"

#include <algorithm>
#include <vector>

#include "core/text.h"
#include "shader/glsl.h"

namespace texel::shader {
namespace {

std::string_view leadingName(std::string_view code) {
  return {code.begin(), std::ranges::find_if_not(code, isNameCharacter)};
}

/// Calls `visit(first, rest)` with each line's first word and what follows the space after it.
void forEachLine(std::string_view code, const auto& visit) {
  for (std::size_t start = 0; start < code.size(); start = code.find('\n', start) + 1) {
    const std::size_t space = code.find_first_of(" \n", start);
    if (code[space] == ' ') visit(code.substr(start, space - start), code.substr(space + 1));
  }
}

bool isCalledOrIndexed(std::string_view code, std::string_view name) {
  return !name.empty() && (code[name.size()] == '(' || code[name.size()] == '[');
}

}  // namespace

std::string withSuffix(std::string_view code, std::string_view suffix) {
  constexpr std::string_view types[] = {"void", "bool",  "int",   "float", "vec2",   "vec3",
                                        "vec4", "ivec2", "ivec3", "ivec4", "Scalar", "Texel"};
  std::vector<std::string_view> declared;
  forEachLine(code, [&](std::string_view first, std::string_view rest) {
    if (std::ranges::count(types, first) > 0 && isCalledOrIndexed(rest, leadingName(rest))) {
      declared.push_back(leadingName(rest));
    }
  });
  std::string renamed;
  while (!code.empty()) {
    const std::string_view name = leadingName(code);
    const std::size_t length = std::max<std::size_t>(name.size(), 1);
    const bool isSwizzle = renamed.ends_with('.');
    renamed += code.substr(0, length);
    if (!isSwizzle && std::ranges::count(declared, name) > 0) renamed += suffix;
    code.remove_prefix(length);
  }
  return renamed;
}

std::string undefinitionsOf(std::string_view code) {
  std::string undefinitions;
  forEachLine(code, [&](std::string_view first, std::string_view rest) {
    if (first == "#define") append(undefinitions, "#undef ", leadingName(rest), "\n");
  });
  return undefinitions;
}

}  // namespace texel::shader
