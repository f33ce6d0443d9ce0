#include "bindings/guard.h"

#include <new>

#include "core/error.h"

namespace texel::bindings {

emscripten::val currentFailure() {
  // Unlike a std::string, a C string crosses with no allocation, and the heap may be full.
  const auto failure = [](const char* message, bool isVerbatim) {
    using emscripten::val;
    return val::module_property("Failure").new_(val::u8string(message), isVerbatim);
  };
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return failure("the WebAssembly heap is out of memory", false);
  } catch (const VerbatimError& error) {
    return failure(error.what(), true);
  } catch (const std::exception& error) {
    return failure(error.what(), false);
  }
}

}  // namespace texel::bindings
