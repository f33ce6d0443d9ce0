#pragma once

#include <emscripten/val.h>

#include <type_traits>
#include <utility>

namespace texel::bindings {

/// The exception that is being handled, as an instance of the shim's `Failure`.
emscripten::val currentFailure();

/// Binds a function so that no exception leaves the module, which would lose part of its stack. The
/// call gives a `Failure` in place of its result, and the shim throws. For a method, what the
/// object's `beginCall` gives is kept for the length of the call.
template <auto Function>
struct Guarded;

template <typename Result, typename... Arguments, Result (*Function)(Arguments...)>
struct Guarded<Function> {
  static emscripten::val call(Arguments... arguments) {
    try {
      return emscripten::val(Function(std::forward<Arguments>(arguments)...));
    } catch (...) {
      return currentFailure();
    }
  }
};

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

// NOLINTBEGIN(bugprone-dynamic-static-initializers): it is a constant, once the function is known.
template <auto Function>
inline constexpr auto guarded = &Guarded<Function>::call;
// NOLINTEND(bugprone-dynamic-static-initializers)

}  // namespace texel::bindings
