// What matrix products and convolutions share. Both multiply rows, given by pointer, with a packed
// matrix. A convolution's row is several runs of its image, so there is no im2col.
#pragma once

#include <functional>

#include "host/loops/panels.h"
#include "host/operands.h"

namespace texel::host {

/// The left-hand matrices of products, one below the other. Each row is `runs` runs of `length`
/// floats.
struct Rows {
  int runs;
  int length;
  /// Whether `locate` needs its spare room.
  bool hasCopies;
  /// Writes the starts of the runs of some rows, row by row. A run that lies nowhere in one piece
  /// is copied to `spare`, which has room for all of them.
  std::function<void(Range rows, const float** starts, float* spare)> locate;
};

/// Writes the output as [batch, rows, columns]. The `panels` are those of `panelsOf`.
void addProduct(Rows rows, const float* panels, const Matrices& matrices, Operands& operands);

}  // namespace texel::host
