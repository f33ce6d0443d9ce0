#include "shader/glsl.h"

#include <algorithm>
#include <cctype>
#include <unordered_map>
#include <vector>

#include "core/error.h"

namespace texel::shader {
namespace {

/// By name; all overloads of a function are one entry.
using Library = std::unordered_map<std::string_view, std::string>;

/// The last word before the parameters, the array size or the value.
std::string_view nameOf(std::string_view declaration) {
  std::string_view head = declaration.substr(0, declaration.find_first_of("([="));
  while (head.ends_with(' ')) head.remove_suffix(1);
  return head.substr(head.rfind(' ') + 1);
}

/// A declaration ends with the first line that ends in `}` or `;` outside all braces.
void addDeclarations(std::string_view text, Library& library) {
  int depth = 0;
  for (std::size_t start = 0, at = 1; at < text.size(); ++at) {
    depth += static_cast<int>(text[at] == '{') - static_cast<int>(text[at] == '}');
    if (depth == 0 && text[at] == '\n' && (text[at - 1] == '}' || text[at - 1] == ';')) {
      const std::string_view declaration = text.substr(start, at + 1 - start);
      library[nameOf(declaration)] += declaration;
      start = at + 1;
    }
  }
}

Library parseLibrary() {
  Library library;
  for (const GlslFile& file : glslFiles()) {
    if (file.name.starts_with("library/")) addDeclarations(file.text, library);
  }
  return library;
}

void appendNeeded(std::string_view code, std::vector<const std::string*>& taken, std::string& out) {
  static const Library library = parseLibrary();
  for (auto at = code.begin(); at != code.end();) {
    const auto start = std::find_if(at, code.end(), isNameCharacter);
    at = std::find_if_not(start, code.end(), isNameCharacter);
    const auto entry = library.find({start, at});
    if (entry == library.end() || std::ranges::find(taken, &entry->second) != taken.end()) continue;
    taken.push_back(&entry->second);
    appendNeeded(entry->second, taken, out);
    out += entry->second;
  }
}

}  // namespace

bool isNameCharacter(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

std::string_view glslFile(std::string_view name) {
  const auto file = std::ranges::find(glslFiles(), name, &GlslFile::name);
  require(file != glslFiles().end(), "there is no glsl/", name, ".glsl");
  return file->text;
}

std::string libraryFor(std::string_view code) {
  std::vector<const std::string*> taken;
  std::string out;
  appendNeeded(code, taken, out);
  return out;
}

}  // namespace texel::shader
