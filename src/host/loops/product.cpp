#include "host/loops/product.h"

#include <algorithm>

#include "host/loops/tiles.h"

namespace texel::host {
namespace {

/// What is read again and again is cut into pieces of this many words, for a level 2 cache.
constexpr int cachedWords = 1 << 15;
/// Where the matrix is larger than that, each piece of it serves this many rows before the next.
constexpr int rowsPerVisit = 64;

TileLoop wideLoop = multiplyWide;

}  // namespace

void replaceWideLoop(TileLoop loop) { wideLoop = loop; }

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
      const Block block{.starts = starts.data(),
                        .rows = count,
                        .runs = rows.runs,
                        .length = rows.length,
                        .panels = matrix + column * depth,
                        .firstColumn = column,
                        .endColumn = std::min(column + columnsPerVisit, columns),
                        .out = out + first * columns,
                        .outColumns = columns};
      (columns < 4 ? multiplyNarrow : wideLoop)(block);
    }
    operands.finishUpTo(offset + (first + count) * columns);
  }
}

}  // namespace texel::host
