#include <algorithm>

#include "host/loops/simd.h"
#include "host/loops/tiles.h"

namespace texel::host {

void multiplyNarrow(const Block& block) {
  const auto [starts, count, runs, length, panels, firstColumn, endColumn, out, outColumns] = block;
  for (int top = 0; top < count; top += tileRows) {
    const float* weights = panels;
    for (int column = firstColumn; column < endColumn; ++column) {
      Floats sums[tileRows] = {};
      Floats rest = {};  // A lane for each row.
      for (int run = 0; run < runs; ++run, weights += length) {
        const float* rows[tileRows];
        TEXEL_UNROLL
        for (int i = 0; i < tileRows; ++i) {
          rows[i] = starts[std::min(top + i, count - 1) * runs + run];
        }
        int k = 0;
        for (; k + 4 <= length; k += 4) {
          TEXEL_UNROLL
          for (int i = 0; i < tileRows; ++i) sums[i] += load(weights + k) * load(rows[i] + k);
        }
        for (; k < length; ++k) {
          rest += Floats{rows[0][k], rows[1][k], rows[2][k], rows[3][k]} * weights[k];
        }
      }
      TEXEL_UNROLL
      for (int i = 0; i < tileRows; ++i) {
        out[std::min(top + i, count - 1) * outColumns + column] =
            (sums[i][0] + sums[i][1]) + (sums[i][2] + sums[i][3]) + rest[i];
      }
    }
  }
}

}  // namespace texel::host
