// This file is also built as a module of its own, with relaxed SIMD: see
// bindings/relaxed_tiles.cpp. That module has no stack and no data, and can call nothing.
#include <algorithm>

#include "host/loops/simd.h"
#include "host/loops/tiles.h"

namespace texel::host {
namespace {

/// Four rows of a block. Where fewer are left, the last is repeated.
struct Tile {
  const float* const* starts[tileRows];
  float* out[tileRows];
};

/// Two vectors make 4 by 8 sums. With their operands, they fit the 16 vector registers of x86-64.
template <int Vectors>
[[gnu::always_inline]] inline void multiplyPanel(const Block& block, const Tile& tile, int column,
                                                 const float*& panel) {
  Floats sums[tileRows][Vectors] = {};
  for (int run = 0; run < block.runs; ++run) {
    const float* rows[tileRows];
    TEXEL_UNROLL
    for (int i = 0; i < tileRows; ++i) rows[i] = tile.starts[i][run];
    // Unrolled, this loop spills its sums, and is a quarter slower in V8.
    for (int k = 0; k < block.length; ++k, panel += 4 * Vectors) {
      TEXEL_UNROLL
      for (int i = 0; i < tileRows; ++i) {
        TEXEL_UNROLL
        for (int v = 0; v < Vectors; ++v) {
          sums[i][v] = multiplyAdd(load(panel + 4 * v), splat(rows[i][k]), sums[i][v]);
        }
      }
    }
  }
  TEXEL_UNROLL
  for (int v = 0; v < Vectors; ++v) {
    const int at = v + 1 < Vectors ? column : std::min(column + 4 * v, block.outColumns - 4);
    TEXEL_UNROLL
    for (int i = 0; i < tileRows; ++i) store(tile.out[i] + at, sums[i][v]);
  }
}

}  // namespace

TEXEL_ENTRY void multiplyWide(const Block& shared) {
  const Block block = shared;  // A copy cannot be changed by a store, so it is loaded only once.
  for (int top = 0; top < block.rows; top += tileRows) {
    Tile tile;
    TEXEL_UNROLL
    for (int i = 0; i < tileRows; ++i) {
      const int row = std::min(top + i, block.rows - 1);
      tile.starts[i] = block.starts + row * block.runs;
      tile.out[i] = block.out + row * block.outColumns;
    }
    const float* panel = block.panels;
    int column = block.firstColumn;
    for (; column + 4 < block.endColumn; column += 8) multiplyPanel<2>(block, tile, column, panel);
    if (column < block.endColumn) multiplyPanel<1>(block, tile, column, panel);
  }
}

}  // namespace texel::host
