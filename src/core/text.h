#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "core/dtype.h"

namespace texel {

/// Up to ten significant ones.
std::string digitsOf(double number);

/// One part of a message. It stands in for std::format, which would double the module's size.
class Piece {
 public:
  Piece(const char* text) : value_(text) {}
  Piece(std::string_view text) : value_(text) {}
  Piece(const std::string& text) : value_(&text) {}
  Piece(DType dtype) : value_(dtype) {}
  Piece(const std::vector<int>& list) : value_(&list) {}
  Piece(double number) : value_(number) {}
  Piece(std::integral auto number) : value_(static_cast<std::int64_t>(number)) {}

  void appendTo(std::string& out) const;

 private:
  std::variant<const char*, std::string_view, const std::string*, DType, const std::vector<int>*,
               double, std::int64_t>
      value_;
};

/// How a part of a message is handed on. Literals become pointers, so that messages share the
/// functions below: "a" and "bc" have different types, and would each get a copy.
template <typename Part>
using Passed = std::conditional_t<std::is_class_v<Part>, const Part&, std::decay_t<const Part>>;

namespace detail {

void appendPieces(std::string& out, std::initializer_list<Piece> pieces);
std::string joinPieces(std::initializer_list<Piece> pieces);

template <typename... Parts>
void append(std::string& out, Parts... parts) {
  appendPieces(out, {parts...});
}

template <typename... Parts>
std::string text(Parts... parts) {
  return joinPieces({parts...});
}

}  // namespace detail

template <typename... Parts>
[[gnu::always_inline]] inline void append(std::string& out, const Parts&... parts) {
  detail::append<Passed<Parts>...>(out, parts...);
}

/// text("shape ", shape, " has rank ", 2) is "shape [3,4] has rank 2".
template <typename... Parts>
[[gnu::always_inline]] inline std::string text(const Parts&... parts) {
  return detail::text<Passed<Parts>...>(parts...);
}

}  // namespace texel
