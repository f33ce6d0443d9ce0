#pragma once

#include <algorithm>

#include "core/layout.h"
#include "graph/primitives/window.h"

namespace texel::shader {

/// Which rows of an operand a stage needs for some rows of its result. Both are taken as images
/// with a pixel in each row. By default a row needs only the row of its own number.
struct Reach {
  Slide y = {1, 1, 1};
  int inputWidth = 1;
  int outputWidth = 1;

  [[nodiscard]] bool isOwnRow() const {
    return std::max({y.input, y.output, inputWidth, outputWidth}) == 1;
  }

  [[nodiscard]] Rows from(Rows result) const {
    const auto lineOf = [&](int row, int tap) {
      const int line = row / outputWidth;
      const int inImage = line % y.output * y.stride + tap * y.dilation - y.padding;
      return line / y.output * y.input + std::clamp(inImage, 0, y.input - 1);
    };
    return {lineOf(result.first, 0) * inputWidth,
            (lineOf(result.end - 1, y.taps - 1) + 1) * inputWidth};
  }
};

}  // namespace texel::shader
