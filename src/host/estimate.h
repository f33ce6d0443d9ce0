// The times are nanoseconds on a 2.8 GHz Xeon, in V8. The product's was timed alone, and the others
// beside it. They are right to within a factor of about two, which is less than processors differ.
#pragma once

#include "graph/operators.h"

namespace texel::host {

/// Between 0.043 with relaxed SIMD and 0.072 without.
inline constexpr double perMultiplyAdd = 0.06;
/// To bring a weight onto the heap and pack it.
inline constexpr double perWeight = 1;
/// For one channel of one tap: in a depthwise convolution or a pool, and in the slower loops that
/// find peaks or spread gradients.
inline constexpr double perTap = 0.16;
inline constexpr double perSlowTap = 0.75;

/// For each element.
double nanosecondsOf(Operator op);

}  // namespace texel::host
