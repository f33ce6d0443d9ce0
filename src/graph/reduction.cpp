#include "graph/reduction.h"

#include <cmath>

#include "core/error.h"
#include "graph/complex.h"
#include "graph/elementwise.h"
#include "graph/movement.h"
#include "graph/node.h"

namespace texel {

double identityOf(Operator op, DType dtype) {
  if (op == Operator::Add) return 0;
  if (op == Operator::Multiply) return 1;
  if (op == Operator::Minimum) return dtype == DType::Bool ? 1 : INFINITY;
  return dtype == DType::Bool ? 0 : -INFINITY;
}

Tensor reduce(Operator op, const Tensor& x, const std::vector<int>& axes) {
  if (x.isComplex() && op == Operator::Add) {
    return mapParts(x, [&](const Tensor& part) { return reduce(op, part, axes); });
  }
  const bool isArithmetic = op == Operator::Add || op == Operator::Multiply;
  require(x.dtype <= DType::Float32 || (x.isComplex() && isArithmetic), x.dtype,
          " is not supported");
  Tensor result = isArithmetic && x.dtype == DType::Bool ? cast(x, DType::Int32) : x;
  Shape target = x.shape;
  for (const int axis : axes) target[normalizeAxis(axis, x.rank())] = 1;
  if (x.size() == 0) return full(target, identityOf(op, result.dtype), result.dtype);

  // One primitive for each run of neighbouring axes.
  for (int first = 0; first < x.rank(); ++first) {
    Shape shape = result.shape;
    if (shape[first] == target[first]) continue;
    if (x.isComplex()) {
      result = slice(runningProducts(result, first, {}), first, shape[first] - 1, 1);
      continue;
    }
    int last = first;
    while (last < x.rank() && target[last] == 1) shape[last++] = 1;
    const Reduce primitive{op, sizeOf(shape, 0, first), sizeOf(result.shape, first, last),
                           sizeOf(shape, last, x.rank())};
    result = record(primitive, {result.node}, std::move(shape), result.dtype);
  }
  return result;
}

Tensor sum(const Tensor& x, const std::vector<int>& axes) { return reduce(Operator::Add, x, axes); }

Tensor mean(const Tensor& x, const std::vector<int>& axes) {
  const Tensor total = sum(cast(x, std::max(x.dtype, DType::Float32)), axes);
  const int count = x.size() / std::max(total.size(), 1);
  return mapParts(total, [&](const Tensor& part) { return part / scalar(count); });
}

}  // namespace texel
