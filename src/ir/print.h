#pragma once

#include <string>

#include "ir/program.h"

namespace texel::plan {

/// A line for each operation: `%2 = MatMul(%0, %1) float32[16,4] result`.
std::string print(const Problem& problem);

/// A line for each value that is in use, `v2 = export %2 float32[16,4]`, and then one for each
/// pass, `v2 <- Clip(matmul(v0, v1), %3, %4)`. A value that is read through a view has a prime.
std::string print(const Program& program);

}  // namespace texel::plan
