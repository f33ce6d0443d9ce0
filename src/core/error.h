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

[[noreturn]] void throwError(std::initializer_list<Piece> message);

[[noreturn]] void fail(const auto&... message) { throwError({message...}); }

/// The message is put together only if the condition fails.
void require(bool condition, const auto&... message) {
  if (!condition) throwError({message...});
}

void requireVerbatim(bool condition, const auto&... message) {
  if (!condition) throw VerbatimError(text(message...));
}

}  // namespace texel
