// What matrix products and convolutions share. Both multiply rows, given by pointer, with a packed
// matrix. A convolution's row is several runs of its image, so there is no im2col.
#pragma once

#include <functional>

#include "host/operands.h"

namespace texel::host {

/// The left-hand matrix of a product. Each row is `runs` runs of `length` floats.
struct Rows {
  int count;
  int runs;
  int length;
  /// Writes the starts of the runs of `count` rows from `first` on, row by row. A run that lies
  /// nowhere in one piece is copied to `spare`, which has room for all of them.
  std::function<void(int first, int count, const float** starts, float* spare)> locate;
};

/// Writes [rows.count, columns] to the output from `offset` on. `matrix` is laid out as `Panels`.
void multiply(const Rows& rows, const float* matrix, int columns, const Operands& operands,
              int offset);

}  // namespace texel::host
