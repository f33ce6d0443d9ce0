// The inner loops of products. They work in tiles of four rows, whose sums stay in registers.
#pragma once

namespace texel::host {

inline constexpr int tileRows = 4;

/// Some rows of the left-hand matrix, and some columns of the right-hand one.
struct Block {
  const float* const* starts;  ///< For each row, those of its runs.
  int rows;
  int runs;
  int length;
  const float* panels;  ///< From the first column on; see `Panels`.
  int firstColumn;
  int endColumn;
  float* out;  ///< Column 0 of the first row.
  int outColumns;
};

// Engines start a function in slow code, and swap in fast code only between calls. So a block must
// be small enough for these to be called often.

/// For a matrix of four columns or more.
void multiplyWide(const Block& block);
/// For a matrix of fewer. The lanes lie along the rows.
void multiplyNarrow(const Block& block);

/// It may be replaced by a build for instructions that only some engines have.
inline auto* wideLoop = multiplyWide;

}  // namespace texel::host
