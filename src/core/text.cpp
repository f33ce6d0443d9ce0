#include "core/text.h"

#include <cstdio>

namespace texel {

void Piece::appendTo(std::string& out) const {
  if (const auto* text = std::get_if<std::string_view>(&value_)) {
    out += *text;
  } else if (const auto* integer = std::get_if<std::int64_t>(&value_)) {
    out += std::to_string(*integer);
  } else if (const auto* real = std::get_if<double>(&value_)) {
    char digits[32];
    out.append(digits, std::snprintf(digits, sizeof digits, "%.10g", *real));
  } else {
    out += '[';
    for (const int item : std::get<std::span<const int>>(value_)) {
      append(out, out.back() == '[' ? "" : ",", item);
    }
    out += ']';
  }
}

void appendPieces(std::string& out, std::initializer_list<Piece> pieces) {
  for (const Piece& piece : pieces) piece.appendTo(out);
}

}  // namespace texel
