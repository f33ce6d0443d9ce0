#include "host/loops/panels.h"

#include <algorithm>

#include "host/loops/simd.h"

namespace texel::host {
namespace {

/// A matrix is read in bands of this many words, so one that is outside the heap is never in it
/// twice.
constexpr int bandSize = 1 << 14;

}  // namespace

Panels::Panels(const Input& input, const Matrix& matrix)
    : matrix_(matrix),
      words_(matrix.depth * (matrix.columns < 4 ? matrix.columns : roundUp(matrix.columns, 4)) + 3),
      data_(words_.as().data()) {
  while (reinterpret_cast<std::uintptr_t>(data_) % sizeof(Words) != 0) ++data_;
  const auto [first, depth, columns, isTransposed] = matrix;
  if (isTransposed) {
    packColumns(input);
    return;
  }
  const int bandRows = std::max(bandSize / columns, 2);
  for (int row = 0; row < depth; row += bandRows) {
    const int count = std::min(bandRows, depth - row);
    packRows(input.piece(first + row * columns, count * columns), row, count);
  }
}

void Panels::packRows(const Word* rows, int first, int count) {
  const int depth = matrix_.depth;
  const int columns = matrix_.columns;
  if (columns < 4) {
    for (int column = 0; column < columns; ++column) {
      TEXEL_AS_WRITTEN
      for (int k = 0; k < count; ++k) {
        data_[column * depth + first + k] = rows[k * columns + column];
      }
    }
    return;
  }
  for (int column = 0; column < columns; column += 4) {
    const int panel = column - column % 8;
    const int width = columns - panel > 4 ? 8 : 4;
    const Word* in = rows + std::min(column, columns - 4);
    Word* out = data_ + panel * depth + first * width + column % 8;
    for (int k = 0; k < count; ++k) store(out + k * width, load<Words>(in + k * columns));
  }
}

void Panels::packColumns(const Input& input) {
  const auto [first, depth, columns, isTransposed] = matrix_;
  if (columns < 4) return input.read(first, {data_, static_cast<std::size_t>(columns * depth)});
  for (int column = 0; column < columns; column += 4) {
    const int panel = column - column % 8;
    const int width = columns - panel > 4 ? 8 : 4;
    const Word* in = input.piece(first + std::min(column, columns - 4) * depth, 4 * depth);
    Word* out = data_ + panel * depth + column % 8;
    for (int k = 0; k < depth; ++k) {
      store(out + k * width, Words{in[k], in[depth + k], in[2 * depth + k], in[3 * depth + k]});
    }
  }
}

std::shared_ptr<const Panels> Panels::of(const Input& input, const Matrix& matrix) {
  // One matrix of a batch would only push out the one before it.
  std::shared_ptr<void>* cache =
      matrix.depth * matrix.columns == input.size() ? input.cache() : nullptr;
  auto panels = cache ? std::static_pointer_cast<Panels>(*cache) : nullptr;
  if (!panels || panels->matrix_ != matrix) panels = std::make_shared<Panels>(input, matrix);
  if (cache) *cache = panels;
  return panels;
}

}  // namespace texel::host
