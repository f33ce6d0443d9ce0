#include <emscripten/val.h>

#include "core/text.h"

namespace texel {

// In place of the weak one, whose printf would add 3 KB to the gzipped module.
std::string digitsOf(double number) {
  using emscripten::val;
  const val rounded = val::global("Number")(val(number).call<val>("toPrecision", 10));
  return rounded.call<std::string>("toString");
}

}  // namespace texel
