#include "core/text.h"

#include <cstdio>

namespace texel {

[[gnu::weak]] std::string digitsOf(double number) {
  char digits[32];
  return {digits, digits + std::snprintf(digits, sizeof digits, "%.10g", number)};
}

void Piece::appendTo(std::string& out) const {
  if (const auto* literal = std::get_if<const char*>(&value_)) {
    out += *literal;
  } else if (const auto* view = std::get_if<std::string_view>(&value_)) {
    out += *view;
  } else if (const auto* string = std::get_if<const std::string*>(&value_)) {
    out += **string;
  } else if (const auto* dtype = std::get_if<DType>(&value_)) {
    out += nameOf(*dtype);
  } else if (const auto* integer = std::get_if<std::int64_t>(&value_)) {
    out += std::to_string(*integer);
  } else if (const auto* real = std::get_if<double>(&value_)) {
    out += digitsOf(*real);
  } else {
    out += '[';
    for (const int item : *std::get<const std::vector<int>*>(value_)) {
      append(out, out.back() == '[' ? "" : ",", item);
    }
    out += ']';
  }
}

void detail::appendPieces(std::string& out, std::initializer_list<Piece> pieces) {
  for (const Piece& piece : pieces) piece.appendTo(out);
}

std::string detail::joinPieces(std::initializer_list<Piece> pieces) {
  std::string out;
  appendPieces(out, pieces);
  return out;
}

}  // namespace texel
