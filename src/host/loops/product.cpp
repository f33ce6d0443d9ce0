#include "host/loops/product.h"

#include <algorithm>

#include "host/estimate.h"
#include "host/loops/tiles.h"

namespace texel::host {
namespace {

/// What is read again and again is cut into pieces of this many words, for a level 2 cache.
constexpr int cachedWords = 1 << 15;
/// Where the matrix is larger than that, each piece of it serves this many rows before the next.
constexpr int rowsPerVisit = 64;

struct Product {
  /// Computes some columns of at most `blockRows` rows of one matrix.
  void multiply(int matrix, Range part, Range columns, Word* scratch) const {
    const int first = matrix * rowCount + part.first;
    const auto starts = reinterpret_cast<const float**>(scratch);
    rows.locate({first, first + part.size()}, starts,
                reinterpret_cast<float*>(scratch + spareAt()));
    const Block block{
        .starts = starts,
        .rows = part.size(),
        .runs = rows.runs,
        .length = rows.length,
        .panels = panels + matrix * matrices.packedSize() + columns.first * matrices.depth,
        .firstColumn = columns.first,
        .endColumn = columns.end,
        .out = out + first * matrices.columns,
        .outColumns = matrices.columns};
    (matrices.columns < 4 ? multiplyNarrow : wideLoop)(block);
  }

  [[nodiscard]] int spareAt() const { return blockRows * rows.runs * wordsIn<float*>; }
  [[nodiscard]] int scratchWords() const {
    return spareAt() + (rows.hasCopies ? std::min(blockRows, rowCount) * matrices.depth : 0);
  }

  Rows rows;
  const float* panels;
  Matrices matrices;
  float* out;
  int rowCount;  ///< Of each matrix.
  int blockRows;
};

}  // namespace

void addProduct(Rows rows, const float* panels, const Matrices& matrices, Operands& operands) {
  const int depth = matrices.depth;
  const int columns = matrices.columns;
  const int rowCount = operands.size() / matrices.batch / columns;
  const int columnsPerVisit = roundUp(ceilDivide(cachedWords, depth), 8);
  const int visits = ceilDivide(columns, columnsPerVisit);
  const int wantedRows = visits > 1 ? rowsPerVisit : ceilDivide(blockSize, columns);
  const int blockRows = roundUp(std::min(wantedRows, ceilDivide(2 * cachedWords, depth)), tileRows);
  const Product product{std::move(rows),          panels,   matrices,
                        operands.output<float>(), rowCount, blockRows};
  const double perColumn = depth * perMultiplyAdd;
  if (visits == 1) {
    return operands.write({.units = matrices.batch * rowCount,
                           .nanoseconds = columns * perColumn,
                           .grain = blockRows,
                           .scratchWords = product.scratchWords(),
                           .run = [=](Range units, Word* scratch) {
                             forEachLine(units, rowCount, [&](int matrix, Range part) {
                               product.multiply(matrix, part, {0, columns}, scratch);
                             });
                           }});
  }
  const int blocks = ceilDivide(rowCount, blockRows);
  operands.work.add(
      {.units = matrices.batch * blocks * visits,
       .nanoseconds = std::min(blockRows, rowCount) * perColumn * columnsPerVisit,
       .grain = 1,
       .scratchWords = product.scratchWords(),
       .run = [=](Range units, Word* scratch) {
         const int column = units.first % visits * columnsPerVisit;
         const int row = units.first / visits % blocks * blockRows;
         product.multiply(units.first / visits / blocks, {row, std::min(row + blockRows, rowCount)},
                          {column, std::min(column + columnsPerVisit, columns)}, scratch);
       }});
}

}  // namespace texel::host
