#pragma once

#include <emscripten/val.h>

#include <type_traits>
#include <utility>

namespace texel::bindings {

/// The exception that is being handled, as an instance of the shim's `Failure`.
emscripten::val currentFailure();

/// Binds a method so that no exception leaves the module, which would lose part of its stack. The
/// call gives a `Failure` in place of its result, and the shim throws. What the object's
/// `beginCall` gives is kept for the length of the call.
template <auto Method>
struct Guarded;

template <typename Result, typename Class, typename... Arguments,
          Result (Class::*Method)(Arguments...)>
struct Guarded<Method> {
  static emscripten::val call(Class& self, Arguments... arguments) {
    try {
      [[maybe_unused]] const auto scope = self.beginCall();
      if constexpr (std::is_void_v<Result>) {
        (self.*Method)(std::forward<Arguments>(arguments)...);
        return {};
      } else {
        return emscripten::val((self.*Method)(std::forward<Arguments>(arguments)...));
      }
    } catch (...) {
      return currentFailure();
    }
  }
};

// NOLINTBEGIN(bugprone-dynamic-static-initializers): it is a constant, once the method is known.
template <auto Method>
inline constexpr auto guarded = &Guarded<Method>::call;
// NOLINTEND(bugprone-dynamic-static-initializers)

}  // namespace texel::bindings
