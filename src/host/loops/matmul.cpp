#include <algorithm>

#include "host/loops.h"
#include "host/loops/operators.h"
#include "host/loops/panels.h"
#include "host/loops/product.h"
#include "host/loops/simd.h"

namespace texel::host {
namespace {

Rows rowsOf(const float* matrix, int rows, int depth, bool isTransposed) {
  const auto locate = [=](int first, int count, const float** starts, float* spare) {
    TEXEL_AS_WRITTEN
    for (int i = 0; i < count; ++i) {
      starts[i] = isTransposed ? spare + i * depth : matrix + (first + i) * depth;
    }
    for (int k = 0; isTransposed && k < depth; ++k) {
      TEXEL_AS_WRITTEN
      for (int i = 0; i < count; ++i) spare[i * depth + k] = matrix[k * rows + first + i];
    }
  };
  return {rows, 1, depth, locate};
}

/// Adds `Count` rows of a matrix to `out`, each times its factor.
template <int Count>
[[gnu::noinline]] void addRows(const float* factors, const float* rows, int columns, float* out) {
  TEXEL_VECTORIZE
  for (int j = 0; j < columns; ++j) {
    float sum = out[j];
    TEXEL_UNROLL
    for (int k = 0; k < Count; ++k) sum += factors[k] * rows[k * columns + j];
    out[j] = sum;
  }
}

/// One row uses each element of the matrix once, so packing it would cost more than it saves.
void multiplyRow(const float* row, const Input& input, const Matrix& matrix, float* out) {
  const auto [first, depth, columns, isTransposed] = matrix;
  const int bandRows = roundUp(ceilDivide(4 * blockSize, columns), 4);
  std::fill_n(out, columns, 0.0F);
  for (int top = 0; top < depth; top += bandRows) {
    const int count = std::min(bandRows, depth - top);
    const auto* band =
        reinterpret_cast<const float*>(input.piece(first + top * columns, count * columns));
    int k = 0;
    for (; k + 4 <= count; k += 4) addRows<4>(row + top + k, band + k * columns, columns, out);
    for (; k < count; ++k) addRows<1>(row + top + k, band + k * columns, columns, out);
  }
}

void multiplyIntegers(const MatMul& product, const Operands& operands) {
  const auto [batch, rows, depth, columns, transposeA, transposeB] = product;
  const int columnStride = transposeB ? depth : 1;
  Word* out = operands.words.data();
  std::ranges::fill(operands.words, 0);
  for (int line = 0; line < batch * rows; ++line, out += columns) {
    const Word* a = &operands.input(0)[line / rows * rows * depth];
    const Word* b = &operands.input(1)[line / rows * depth * columns];
    for (int k = 0; k < depth; ++k, b += transposeB ? 1 : columns) {
      const Word factor = a[transposeA ? k * rows + line % rows : line % rows * depth + k];
      for (int j = 0; j < columns; ++j) {
        out[j] = op::Add(out[j], op::Multiply(factor, b[j * columnStride]));
      }
    }
  }
}

}  // namespace

void run(const MatMul& primitive, const Operands& operands) {
  if (operands.dtype != DType::Float32) return multiplyIntegers(primitive, operands);
  const auto [batch, rows, depth, columns, transposeA, transposeB] = primitive;
  const Input& right = operands.inputs[1];
  if (rows == 1 || batch > 1) right.expectPieces(batch);
  for (int i = 0; i < batch; ++i) {
    const float* a = &operands.input<float>(0)[i * rows * depth];
    const Matrix b{i * depth * columns, depth, columns, transposeB};
    const int offset = i * rows * columns;
    if (rows == 1 && transposeB) {
      // The same numbers as the matrix, as it lies, times one column.
      const float* matrix = &operands.input<float>(1)[b.first];
      multiply(rowsOf(matrix, columns, depth, false), a, 1, operands, offset);
    } else if (rows == 1 && columns >= 4) {
      multiplyRow(a, right, b, &operands.output<float>()[offset]);
    } else {
      multiply(rowsOf(a, rows, depth, transposeA), Panels::of(right, b)->data(), columns, operands,
               offset);
    }
  }
}

}  // namespace texel::host
