// Elementwise operations. Operands broadcast, and are promoted to a common dtype.
#pragma once

#include <initializer_list>

#include "graph/operators.h"
#include "graph/tensor.h"

namespace texel {

/// Strings suit Equal and NotEqual. For complex operands, see complex.h.
Tensor apply(Operator op, std::initializer_list<Tensor> operands);

Tensor cast(const Tensor& x, DType dtype);
Tensor select(const Tensor& condition, const Tensor& whenTrue, const Tensor& whenFalse);

Tensor operator+(const Tensor& a, const Tensor& b);
Tensor operator-(const Tensor& a, const Tensor& b);
Tensor operator*(const Tensor& a, const Tensor& b);
/// True division: the result is never an integer type.
Tensor operator/(const Tensor& a, const Tensor& b);

}  // namespace texel
