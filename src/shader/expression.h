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
  std::string shared;  ///< If the site `holdsShared`, the loads of `once`. They set globals.
};

/// Where an expression is worked out.
struct Site {
  std::string name;  ///< The start of the names of its accessors.
  int rowLength;
  /// If more than 1, `row` is `firstRow + i` in a loop over a tile.
  int tile = 1;
  std::string_view stageResult = {};
  bool isInnerLoop = false;  ///< Its rows are walked, even in a tile of one.
  bool holdsShared = false;
};

/// Writes the accessors of an expression's loads, and gives its statements.
Statements writeExpression(Writer& out, const Expression& expression, const Site& site);

}  // namespace texel::shader
