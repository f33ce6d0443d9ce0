// Functions of complex64 tensors, in terms of operators on their parts.
#pragma once

#include <span>

#include "graph/operators.h"
#include "graph/scan.h"
#include "graph/tensor.h"

namespace texel {

/// Refuses an operator that TensorFlow does not define on complex numbers.
Tensor applyComplex(Operator op, std::span<const Tensor> operands);

Tensor conjugate(const Tensor& z);

/// The running products along an axis, which is not negative.
Tensor runningProducts(Tensor z, int axis, ScanOptions options);

}  // namespace texel
