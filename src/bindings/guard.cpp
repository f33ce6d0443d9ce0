#include "bindings/guard.h"

#include <new>

#include "core/error.h"

namespace texel::bindings {

emscripten::val currentFailure() {
  const auto failure = [](const std::string& message, bool isVerbatim) {
    return emscripten::val::module_property("Failure").new_(message, isVerbatim);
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
