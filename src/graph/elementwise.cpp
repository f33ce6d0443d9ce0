#include "graph/elementwise.h"

#include <algorithm>

#include "core/error.h"
#include "graph/complex.h"
#include "graph/movement.h"
#include "graph/node.h"

namespace texel {
namespace {

/// Records an operator whose operands have the right dtypes already.
Tensor recordOperator(Operator op, std::span<const Tensor> operands, DType dtype) {
  Shape shape = operands[0].shape;
  for (const Tensor& operand : operands.subspan(1)) {
    if (operand.shape != shape) shape = broadcastShapes(shape, operand.shape);
  }
  std::vector<NodeRef> inputs;
  inputs.reserve(operands.size());
  for (const Tensor& operand : operands) {
    const bool fits = operand.shape == shape || operand.node->isHostScalar();
    inputs.push_back(fits ? operand.node : broadcastTo(operand, shape).node);
  }
  return record(Elementwise{op}, std::move(inputs), std::move(shape), dtype);
}

DType resultType(Result result, DType operands) {
  constexpr DType fixed[] = {DType::Bool, DType::Int32, DType::Float32};
  return result == Result::Same ? operands : fixed[static_cast<int>(result) - 1];
}

/// Arithmetic on bools can leave 0 and 1; picking one of the operands cannot.
bool keepsBools(Operator op) {
  return op == Operator::Maximum || op == Operator::Minimum || op == Operator::Multiply ||
         op == Operator::BitwiseAnd || infoOf(op).result != Result::Same;
}

}  // namespace

Tensor apply(Operator op, std::initializer_list<Tensor> operands) {
  const OperatorInfo& info = infoOf(op);
  DType dtype = std::ranges::max(operands, {}, &Tensor::dtype).dtype;
  if (dtype == DType::String) {
    require(op == Operator::Equal || op == Operator::NotEqual, "string is not supported");
  } else if (info.domain == Domain::Floats) {
    dtype = std::max(dtype, DType::Float32);
  } else if (info.domain == Domain::Integers) {
    require(dtype <= DType::Int32, "operands must be int32 or bool, not ", dtype);
  }
  if (!keepsBools(op)) dtype = std::max(dtype, DType::Int32);

  std::vector<Tensor> promoted;
  promoted.reserve(operands.size());
  for (const Tensor& operand : operands) promoted.push_back(cast(operand, dtype));
  if (dtype == DType::Complex64) return applyComplex(op, promoted);
  return recordOperator(op, promoted, resultType(info.result, dtype));
}

Tensor cast(const Tensor& x, DType dtype) {
  if (x.dtype == dtype) return x;
  require(x.dtype != DType::String && dtype != DType::String, "cannot cast ", x.dtype, " to ",
          dtype);
  if (x.isComplex()) return cast(realPart(x), dtype);
  if (dtype == DType::Complex64) {
    return complex(cast(x, DType::Float32), full(x.shape, 0, DType::Float32));
  }
  if (const auto value = knownScalar(x)) return reshape(scalar(*value, dtype), x.shape);
  constexpr Operator conversions[] = {Operator::ToBool, Operator::ToInt, Operator::ToFloat};
  return recordOperator(conversions[static_cast<int>(dtype)], {&x, 1}, dtype);
}

Tensor select(const Tensor& condition, const Tensor& whenTrue, const Tensor& whenFalse) {
  const DType dtype = std::max(whenTrue.dtype, whenFalse.dtype);
  const Tensor operands[] = {cast(whenTrue, dtype), cast(whenFalse, dtype),
                             cast(condition, DType::Bool)};
  if (dtype == DType::Complex64) {
    return complex(select(condition, realPart(operands[0]), realPart(operands[1])),
                   select(condition, imaginaryPart(operands[0]), imaginaryPart(operands[1])));
  }
  return recordOperator(Operator::Select, operands, dtype);
}

Tensor operator+(const Tensor& a, const Tensor& b) { return apply(Operator::Add, {a, b}); }
Tensor operator-(const Tensor& a, const Tensor& b) { return apply(Operator::Sub, {a, b}); }
Tensor operator*(const Tensor& a, const Tensor& b) { return apply(Operator::Multiply, {a, b}); }
Tensor operator/(const Tensor& a, const Tensor& b) { return apply(Operator::Divide, {a, b}); }

}  // namespace texel
