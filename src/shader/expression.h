#pragma once

#include <string>
#include <string_view>

#include "shader/writer.h"

namespace texel::shader {

/// An expression as statements over `row` and `column`, which leave its value in `value`.
struct Statements {
  std::string once;  ///< What is the same for every row, such as a bias.
  std::string perRow;
  std::string value;
};

/// Where an expression is worked out.
struct Site {
  std::string name;  ///< The start of the names of its accessors.
  int rowLength;
  /// If more than 1, `row` is `firstRow + i` in a loop over a tile.
  int tile = 1;
  std::string_view stageResult = {};
};

/// Writes the accessors of an expression's loads, and gives its statements.
Statements writeExpression(Writer& out, const Expression& expression, const Site& site);

}  // namespace texel::shader
