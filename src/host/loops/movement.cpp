#include <numeric>

#include "host/loops.h"
#include "host/loops/simd.h"

namespace texel::host {
namespace {

void copyInput(Operands& operands) { operands.write(operands.inputs[0].copyTo(operands.words)); }

/// Writes either whole rows of a concat, or some columns of one row.
void join(std::span<const Input> inputs, int allRows, Range rows, Range columns, Word* out,
          int outWidth, Word* spare) {
  int left = 0;
  for (const Input& input : inputs) {
    const int width = input.size() / allRows;
    const int first = std::max(columns.first - left, 0);
    const int count = std::min(columns.end - left, width) - first;
    if (count > 0) {
      const Word* in =
          input.piece(rows.first * width + first, (rows.size() - 1) * width + count, spare);
      for (int row = rows.first; row < rows.end; ++row, in += width) {
        copyWords(in, count, out + row * outWidth + left + first);
      }
    }
    left += width;
  }
}

}  // namespace

void addTasks(const View& /*primitive*/, Operands& operands) { copyInput(operands); }

void addTasks(const Export& /*primitive*/, Operands& operands) { copyInput(operands); }

void addTasks(const Iota& /*primitive*/, Operands& operands) {
  operands.write({.units = operands.size(),
                  .nanoseconds = 0.2,
                  .run = [out = operands.output()](Range range, Word* /*scratch*/) {
                    std::iota(out + range.first, out + range.end, range.first);
                  }});
}

void addTasks(const Concat& primitive, Operands& operands) {
  const int rows = primitive.rows;
  const int width = operands.size() / rows;
  const int grain = width > blockSize ? blockSize : blockSize / width * width;
  Word* out = operands.output();
  operands.write({.units = operands.size(),
                  .nanoseconds = 0.3,
                  .grain = grain,
                  .scratchWords = std::min(grain, operands.size()),
                  .isSerial = !std::ranges::all_of(operands.inputs, &Input::isOnHeap),
                  .run = [=, inputs = operands.inputs](Range range, Word* spare) {
                    if (width <= blockSize) {
                      const Range whole{range.first / width, range.end / width};
                      return join(inputs, rows, whole, {0, width}, out, width, spare);
                    }
                    forEachLine(range, width, [&](int row, Range columns) {
                      join(inputs, rows, {row, row + 1}, columns, out, width, spare);
                    });
                  }});
}

}  // namespace texel::host
