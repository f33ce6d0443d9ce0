#include <algorithm>

#include "host/loops.h"
#include "host/loops/operators.h"
#include "host/loops/product.h"
#include "host/loops/simd.h"

namespace texel::host {
namespace {

Rows rowsOf(const float* matrix, int depth) {
  return {1, depth, false, [=](Range rows, const float** starts, float* /*spare*/) {
            TEXEL_AS_WRITTEN
            for (int row = rows.first; row < rows.end; ++row) *starts++ = matrix + row * depth;
          }};
}

/// The left-hand matrices, with their rows in order.
const Word* leftOf(const MatMul& product, Operands& operands) {
  const Word* in = operands.input(0);
  if (!product.transposeA) return in;
  const int rows = product.rows;
  const int depth = product.depth;
  Word* out = operands.work.allocate(operands.inputs[0].size()).data();
  operands.work.add({.units = product.batch * depth,
                     .nanoseconds = 1.0 * rows,
                     .grain = roundUp(grainOf(rows), 16),  // Whole cache lines are written.
                     .run = [=](Range units, Word* /*scratch*/) {
                       forEachLine(units, depth, [&](int matrix, Range part) {
                         const int first = matrix * rows * depth;
                         for (int row = 0; row < rows; ++row) {
                           TEXEL_AS_WRITTEN
                           for (int k = part.first; k < part.end; ++k) {
                             out[first + row * depth + k] = in[first + k * rows + row];
                           }
                         }
                       });
                     }});
  return out;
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

/// One row uses each element of its matrix once, so packing that would cost more than it saves.
void multiplyRows(const MatMul& product, Operands& operands) {
  const int depth = product.depth;
  const int columns = product.columns;
  const float* left = operands.input<float>(0);
  Input right = operands.inputs[1];
  // A matrix outside the heap passes through it in bands, unless it may stay there.
  const float* kept =
      !right.isOnHeap() && right.cache() ? weightsOf(right, operands.work) : nullptr;
  if (!kept) right.expectPieces(product.batch, operands.work);
  const int bandRows = roundUp(ceilDivide(4 * blockSize, columns), 4);
  operands.clear();
  operands.work.add(
      {.units = product.batch * depth,
       .grain = bandRows,
       .scratchWords = kept || right.isInOrder() ? 0 : std::min(bandRows, depth) * columns,
       .isSerial = true,
       .run = [=, output = operands.output<float>()](Range units, Word* spare) {
         forEachLine(units, depth, [&](int matrix, Range part) {
           const int top = matrix * depth + part.first;
           const int count = part.size();
           const float* band = kept ? kept + top * columns
                                    : reinterpret_cast<const float*>(
                                          right.piece(top * columns, count * columns, spare));
           float* out = output + matrix * columns;
           int k = 0;
           for (; k + 4 <= count; k += 4) {
             addRows<4>(left + top + k, band + k * columns, columns, out);
           }
           for (; k < count; ++k) {
             addRows<1>(left + top + k, band + k * columns, columns, out);
           }
         });
       }});
}

void multiplyIntegers(const MatMul& product, Operands& operands) {
  const Word* left = leftOf(product, operands);
  const Word* right = operands.input(1);
  const auto multiply = [=, out = operands.output()](Range elements, Word* /*scratch*/) {
    const auto [batch, rows, depth, columns, transposeA, transposeB] = product;
    const int columnStride = transposeB ? depth : 1;
    std::fill(out + elements.first, out + elements.end, 0);
    for (int at = elements.first; at < elements.end;) {
      const int line = at / columns;
      const int count = std::min(columns - at % columns, elements.end - at);
      const Word* b = right + line / rows * depth * columns + at % columns * columnStride;
      for (int k = 0; k < depth; ++k) {
        const Word factor = left[line * depth + k];
        const Word* terms = b + k * (transposeB ? 1 : columns);
        for (int j = 0; j < count; ++j) {
          out[at + j] = op::Add(out[at + j], op::Multiply(factor, terms[j * columnStride]));
        }
      }
      at += count;
    }
  };
  operands.write({.units = operands.size(), .nanoseconds = 0.3 * product.depth, .run = multiply});
}

}  // namespace

void addTasks(const MatMul& primitive, Operands& operands) {
  if (operands.dtype != DType::Float32) return multiplyIntegers(primitive, operands);
  const auto [batch, rows, depth, columns, transposeA, transposeB] = primitive;
  if (rows == 1 && transposeB) {
    // The same numbers as the matrix, as it lies, times one column.
    const Rows matrix = rowsOf(weightsOf(operands.inputs[1], operands.work), depth);
    return addProduct(matrix, operands.input<float>(0), {batch, depth, 1, false}, operands);
  }
  if (rows == 1 && columns >= 4) return multiplyRows(primitive, operands);
  const Rows left = rowsOf(reinterpret_cast<const float*>(leftOf(primitive, operands)), depth);
  const Matrices right{batch, depth, columns, transposeB};
  addProduct(left, panelsOf(operands.inputs[1], right, operands.work), right, operands);
}

}  // namespace texel::host
