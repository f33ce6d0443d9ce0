#pragma once

#include "host/input.h"

namespace texel::host {

/// Float matrices [batch, depth, columns], or [batch, columns, depth] if transposed.
struct Matrices {
  int batch;
  int depth;
  int columns;
  bool isTransposed;

  /// The floats in the panels of each.
  [[nodiscard]] int packedSize() const {
    return depth * (columns < 4 ? columns : roundUp(columns, 4));
  }
  bool operator==(const Matrices&) const = default;
};

/// Gives the right-hand matrices of products in the order in which a product reads them. It adds
/// the tasks that pack them, unless the input has kept them from an earlier call.
///
/// Columns come in vectors of four. If their number is uneven, the last vector overlaps the one
/// before it, so no lane is ever masked. Two vectors make a panel [depth, 8], and one that is left
/// over makes a panel [depth, 4]. Fewer than four columns are kept as [columns, depth].
const float* panelsOf(Input input, const Matrices& matrices, Work& work);

/// Gives weights in the order that they have. Those outside the heap are kept in it, as panels are.
inline const float* weightsOf(const Input& input, Work& work) {
  return panelsOf(input, {1, input.size(), 1, false}, work);
}

}  // namespace texel::host
