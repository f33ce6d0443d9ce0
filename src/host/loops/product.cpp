#include "host/loops/product.h"

#include <algorithm>
#include <array>

#include "host/loops/simd.h"

namespace texel::host {
namespace {

/// A tile of 4 by 8 sums, with its operands, just fits the 16 vector registers of x86-64.
constexpr int tileRows = 4;
/// What is read again and again is cut into pieces of this many words, for a level 2 cache.
constexpr int cachedWords = 1 << 15;
/// Where the matrix is larger than that, each piece of it serves this many rows before the next.
constexpr int rowsPerVisit = 64;

/// Four rows. Where fewer are left, the last is repeated, and so is written more than once.
struct Tile {
  std::array<const float* const*, tileRows> starts;
  std::array<float*, tileRows> out;
  int runs;
  int length;
};

template <int Vectors>
[[gnu::always_inline]] inline void multiplyPanel(const Tile& tile, const float*& panel,
                                                 std::array<int, Vectors> columns) {
  Floats sums[tileRows][Vectors] = {};
  for (int run = 0; run < tile.runs; ++run) {
    const float* rows[tileRows];
    TEXEL_UNROLL
    for (int i = 0; i < tileRows; ++i) rows[i] = tile.starts[i][run];
    for (int k = 0; k < tile.length; ++k, panel += 4 * Vectors) {
      TEXEL_UNROLL
      for (int i = 0; i < tileRows; ++i) {
        TEXEL_UNROLL
        for (int v = 0; v < Vectors; ++v) sums[i][v] += load(panel + 4 * v) * rows[i][k];
      }
    }
  }
  TEXEL_UNROLL
  for (int i = 0; i < tileRows; ++i) {
    TEXEL_UNROLL
    for (int v = 0; v < Vectors; ++v) store(tile.out[i] + columns[v], sums[i][v]);
  }
}

/// Engines start a function in slow code, and swap in fast code only between calls. So this one
/// does little enough to be called often.
[[gnu::noinline]] void multiplyWide(const Tile& tile, const float* panel, int first, int last) {
  for (; first + 4 < last; first += 8) {
    multiplyPanel<2>(tile, panel, {first, std::min(first + 4, last - 4)});
  }
  if (first < last) multiplyPanel<1>(tile, panel, {last - 4});
}

/// With too few columns to fill a vector, the lanes lie along the rows.
[[gnu::noinline]] void multiplyNarrow(const Tile& tile, const float* column, int first, int last) {
  for (; first < last; ++first) {
    Floats sums[tileRows] = {};
    Floats rest = {};  // A lane for each row.
    for (int run = 0; run < tile.runs; ++run, column += tile.length) {
      const float* rows[tileRows];
      TEXEL_UNROLL
      for (int i = 0; i < tileRows; ++i) rows[i] = tile.starts[i][run];
      int k = 0;
      for (; k + 4 <= tile.length; k += 4) {
        TEXEL_UNROLL
        for (int i = 0; i < tileRows; ++i) sums[i] += load(column + k) * load(rows[i] + k);
      }
      for (; k < tile.length; ++k) {
        rest += Floats{rows[0][k], rows[1][k], rows[2][k], rows[3][k]} * column[k];
      }
    }
    TEXEL_UNROLL
    for (int i = 0; i < tileRows; ++i) {
      tile.out[i][first] = (sums[i][0] + sums[i][1]) + (sums[i][2] + sums[i][3]) + rest[i];
    }
  }
}

}  // namespace

void multiply(const Rows& rows, const float* matrix, int columns, const Operands& operands,
              int offset) {
  const int depth = rows.runs * rows.length;
  const int columnsPerVisit = roundUp(ceilDivide(cachedWords, depth), 8);
  const int wantedRows = columns > columnsPerVisit ? rowsPerVisit : ceilDivide(blockSize, columns);
  const int blockRows =
      roundUp(std::min({wantedRows, ceilDivide(2 * cachedWords, depth), rows.count}), tileRows);
  std::vector<const float*> starts(static_cast<std::size_t>(blockRows) * rows.runs);
  const Buffer spare(std::min(blockRows, rows.count) * depth);
  float* out = &operands.output<float>()[offset];

  for (int first = 0; first < rows.count; first += blockRows) {
    const int count = std::min(blockRows, rows.count - first);
    rows.locate(first, count, starts.data(), spare.as<float>().data());
    for (int column = 0; column < columns; column += columnsPerVisit) {
      for (int top = 0; top < count; top += tileRows) {
        Tile tile{.starts = {}, .out = {}, .runs = rows.runs, .length = rows.length};
        TEXEL_UNROLL
        for (int i = 0; i < tileRows; ++i) {
          const int row = std::min(top + i, count - 1);
          tile.starts[i] = &starts[row * rows.runs];
          tile.out[i] = out + (first + row) * columns;
        }
        (columns < 4 ? multiplyNarrow : multiplyWide)(tile, matrix + column * depth, column,
                                                      std::min(column + columnsPerVisit, columns));
      }
    }
    operands.finishUpTo(offset + (first + count) * columns);
  }
}

}  // namespace texel::host
