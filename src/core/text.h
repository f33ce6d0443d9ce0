#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/dtype.h"

namespace texel {

/// One part of a message. It stands in for std::format, which would double the module's size.
class Piece {
 public:
  Piece(const char* text) : value_(std::string_view(text)) {}
  Piece(std::string_view text) : value_(text) {}
  Piece(const std::string& text) : value_(std::string_view(text)) {}
  Piece(DType dtype) : Piece(nameOf(dtype)) {}
  Piece(const std::vector<int>& list) : value_(std::span(list)) {}
  Piece(double number) : value_(number) {}
  Piece(std::integral auto number) : value_(static_cast<std::int64_t>(number)) {}

  void appendTo(std::string& out) const;

 private:
  std::variant<std::string_view, std::int64_t, double, std::span<const int>> value_;
};

void appendPieces(std::string& out, std::initializer_list<Piece> pieces);

void append(std::string& out, const auto&... pieces) { appendPieces(out, {pieces...}); }

/// text("shape ", shape, " has rank ", 2) is "shape [3,4] has rank 2".
std::string text(const auto&... pieces) {
  std::string out;
  appendPieces(out, {pieces...});
  return out;
}

}  // namespace texel
