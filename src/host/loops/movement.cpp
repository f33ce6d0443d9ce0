#include <numeric>

#include "host/loops.h"
#include "host/loops/simd.h"

namespace texel::host {

void run(const View& /*primitive*/, const Operands& operands) {
  operands.inputs[0].read(0, operands.words);
}

void run(const Export& /*primitive*/, const Operands& operands) {
  operands.inputs[0].read(0, operands.words);
}

void run(const Iota& /*primitive*/, const Operands& operands) {
  std::iota(operands.words.begin(), operands.words.end(), 0);
}

void run(const Concat& primitive, const Operands& operands) {
  const int outWidth = static_cast<int>(operands.words.size()) / primitive.rows;
  const int blockRows = ceilDivide(blockSize, outWidth);
  for (int first = 0; first < primitive.rows; first += blockRows) {
    const int rows = std::min(blockRows, primitive.rows - first);
    Word* out = &operands.words[first * outWidth];
    for (const Input& input : operands.inputs) {
      const int width = input.size() / primitive.rows;
      const Word* in = input.piece(first * width, rows * width);
      for (int row = 0; row < rows; ++row) copyWords(in + row * width, width, out + row * outWidth);
      out += width;
    }
    operands.finishUpTo((first + rows) * outWidth);
  }
}

}  // namespace texel::host
