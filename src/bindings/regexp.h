#pragma once

#include <emscripten/val.h>

#include "bindings/arrays.h"
#include "core/error.h"
#include "kernels/replacement.h"

namespace texel::bindings {

/// A `kernels::Replacer`; see js/module/regexp.ts.
inline std::string replaceByRegExp(std::string_view text, const kernels::Replacement& replacement) {
  const emscripten::val result = emscripten::val::module_property("replaceMatches")(
      heapView(text), heapView(replacement.pattern), heapView(replacement.rewrite),
      replacement.isGlobal);
  std::string bytes = bytesOf(result["bytes"]);
  require(!result["isError"].isTrue(), bytes);
  return bytes;
}

}  // namespace texel::bindings
