#include "graph/scan.h"

#include <algorithm>

#include "core/error.h"
#include "graph/complex.h"
#include "graph/elementwise.h"
#include "graph/node.h"

namespace texel {

Tensor scan(Operator op, const Tensor& x, int axis, ScanOptions options) {
  require(x.dtype <= DType::Float32 || (x.isComplex() && op != Operator::Maximum), x.dtype,
          " is not supported");
  axis = normalizeAxis(axis, x.rank());
  if (x.isComplex() && op == Operator::Multiply) return runningProducts(x, axis, options);
  const Scan primitive{.op = op,
                       .outer = sizeOf(x.shape, 0, axis),
                       .length = x.shape[axis],
                       .inner = sizeOf(x.shape, axis + 1, x.rank()),
                       .isExclusive = options.isExclusive,
                       .isReversed = options.isReversed};
  return mapParts(cast(x, std::max(x.dtype, DType::Int32)), [&](const Tensor& part) {
    return record(primitive, {part.node}, part.shape, part.dtype);
  });
}

}  // namespace texel
