#pragma once

#include <stdexcept>

#include "core/text.h"

namespace texel {

/// Reaches JavaScript as an Error with the same message.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An error whose exact words tfjs's own tests fix, so that no kernel's name is put before them.
struct VerbatimError : Error {
  using Error::Error;
};

namespace detail {

[[noreturn]] void throwError(std::initializer_list<Piece> message);

template <typename... Parts>
[[noreturn]] void fail(Parts... parts) {
  throwError({parts...});
}

}  // namespace detail

template <typename... Parts>
[[noreturn, gnu::always_inline]] inline void fail(const Parts&... message) {
  detail::fail<Passed<Parts>...>(message...);
}

/// The message is put together only if the condition fails.
[[gnu::always_inline]] inline void require(bool condition, const auto&... message) {
  if (!condition) fail(message...);
}

void requireVerbatim(bool condition, const auto&... message) {
  if (!condition) throw VerbatimError(text(message...));
}

}  // namespace texel
