#pragma once

#include <memory>

#include "host/input.h"

namespace texel::host {

/// A float matrix [depth, columns] among the words of an input, or [columns, depth] if transposed.
struct Matrix {
  int first;
  int depth;
  int columns;
  bool isTransposed;

  bool operator==(const Matrix&) const = default;
};

/// The right-hand matrix of a product, in the order in which the product reads it.
///
/// Columns come in vectors of four. If their number is uneven, the last vector overlaps the one
/// before it, so no lane is ever masked. Two vectors make a panel [depth, 8], and one that is left
/// over makes a panel [depth, 4]. Fewer than four columns are kept as [columns, depth].
class Panels {
 public:
  Panels(const Input& input, const Matrix& matrix);

  /// Packs a matrix, unless the input has kept it from an earlier call.
  static std::shared_ptr<const Panels> of(const Input& input, const Matrix& matrix);

  [[nodiscard]] const float* data() const { return reinterpret_cast<const float*>(data_); }

 private:
  void packRows(const Word* rows, int first, int count);
  void packColumns(const Input& input);

  Matrix matrix_;
  Buffer words_;
  Word* data_;  ///< Aligned, so that no vector lies in two cache lines.
};

}  // namespace texel::host
