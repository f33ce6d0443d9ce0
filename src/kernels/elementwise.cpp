#include "graph/elementwise.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "graph/complex.h"
#include "graph/movement.h"
#include "kernels/activation.h"
#include "kernels/families.h"

namespace texel::kernels {
namespace {

using enum Operator;

Outputs applyToInputs(Operator op, const Call& call) {
  if (infoOf(op).arity == 1) return {apply(op, {call.input("x")})};
  return {apply(op, {call.input("a"), call.input("b")})};
}

template <Operator Op>
Outputs direct(const Call& call) {
  return applyToInputs(Op, call);
}

/// Strings are ordered by their bytes, so each stands for its rank among those of the call.
Tensor ranksOf(const Tensor& x, const Call& call) {
  const std::vector<Word> ranks = call.strings().ranks();
  std::vector<Word> elements;
  for (const Word number : call.read(x)) elements.push_back(ranks.at(number));
  return constant(elements, x.shape);
}

Outputs compare(Operator op, const Call& call) {
  const Tensor a = call.input("a");
  const Tensor b = call.input("b");
  if (a.dtype != DType::String || b.dtype != DType::String) return {apply(op, {a, b})};
  return {apply(op, {ranksOf(a, call), ranksOf(b, call)})};
}

template <Operator Op>
Outputs comparison(const Call& call) {
  return compare(Op, call);
}

Outputs absolute(const Call& call) {
  const Tensor x = call.input("x");
  return {x.isComplex() ? apply(Hypot, {realPart(x), imaginaryPart(x)}) : apply(Abs, {x})};
}

Outputs addN(const Call& call) {
  require(!call.inputs().empty(), "there must be at least one input");
  Tensor total = call.inputs()[0];
  for (const Tensor& x : std::span(call.inputs()).subspan(1)) total = total + x;
  return {total};
}

Outputs clipByValue(const Call& call) {
  const Tensor x = call.input("x");
  const DType dtype = std::clamp(x.dtype, DType::Int32, DType::Float32);
  return {apply(Clip, {x, scalar(call.number("clipValueMin"), dtype),
                       scalar(call.number("clipValueMax"), dtype)})};
}

Outputs eluGrad(const Call& call) {
  const Tensor dy = call.input("dy");
  const Tensor y = call.input("y");
  return {select(apply(GreaterEqual, {y, scalar(0)}), dy, dy * (y + scalar(1)))};
}

/// The statistics are broadcast before any arithmetic, so that all of it joins the pass that
/// computes x. There the factor is worked out once for a whole tile.
Outputs selectKernel(const Call& call) {
  const Tensor t = call.input("t");
  Tensor condition = call.input("condition");
  if (condition.rank() == 1 && t.rank() > 1) condition.shape.resize(t.rank(), 1);  // Picks rows.
  return {select(condition, t, call.input("e"))};
}

Outputs power(const Call& call) {
  const Tensor base = call.input("a");
  const Tensor exponent = call.input("b");
  const bool squares =
      exponent.rank() == 0 && exponent.dtype == base.dtype && knownScalar(exponent) == 2;
  return {squares ? apply(Square, {base}) : apply(Pow, {base, exponent})};
}

Outputs squaredDifference(const Call& call) {
  const Tensor difference = call.input("a") - call.input("b");
  if (!difference.isComplex()) return {apply(Square, {difference})};
  return {cast(realPart(difference * conjugate(difference)), DType::Complex64)};
}

Outputs step(const Call& call) {
  const Tensor x = call.input("x");
  const double alpha = call.number("alpha", 0);
  const bool staysInteger = x.dtype <= DType::Int32 && alpha == std::trunc(alpha);
  return {apply(Step, {x, scalar(alpha, staysInteger ? DType::Int32 : DType::Float32)})};
}

constexpr Kernel operatorRows[] = {
#define TEXEL_ROW(name, arity, domain, result, kernel) {kernel, direct<name>},
    TEXEL_OPERATORS(TEXEL_ROW)
#undef TEXEL_ROW
};

constexpr bool hasName(const Kernel& kernel) { return *kernel.name != '\0'; }

/// The kernels that are one operator and nothing else.
constexpr auto directTable = [] {
  std::array<Kernel, std::ranges::count_if(operatorRows, hasName)> kernels{};
  std::ranges::copy_if(operatorRows, kernels.begin(), hasName);
  return kernels;
}();

constexpr Kernel table[] = {
    {"Abs", absolute},
    {"AddN", addN},
    {"Cast", [](const Call& call) { return Outputs{cast(call.input("x"), call.dtype("dtype"))}; }},
    {"ClipByValue", clipByValue},
    {"Complex",
     [](const Call& call) { return Outputs{complex(call.input("real"), call.input("imag"))}; }},
    {"ComplexAbs", absolute},
    {"EluGrad", eluGrad},
    {"Greater", comparison<Greater>},
    {"GreaterEqual", comparison<GreaterEqual>},
    {"Imag", [](const Call& call) { return Outputs{imaginaryPart(call.input("input"))}; }},
    {"LeakyRelu",
     [](const Call& call) { return Outputs{leakyRelu(call.input("x"), call.number("alpha"))}; }},
    {"Less", comparison<Less>},
    {"LessEqual", comparison<LessEqual>},
    {"LogicalXor", direct<NotEqual>},
    {"Pow", power},
    {"Prelu",
     [](const Call& call) {
       return Outputs{apply(Prelu, {call.input("x"), call.input("alpha")})};
     }},
    {"Real", [](const Call& call) { return Outputs{realPart(call.input("input"))}; }},
    {"Relu", [](const Call& call) { return Outputs{relu(call.input("x"))}; }},
    {"Relu6", [](const Call& call) { return Outputs{relu6(call.input("x"))}; }},
    {"Select", selectKernel},
    {"SquaredDifference", squaredDifference},
    {"Step", step},
};

}  // namespace

Family operatorKernels() { return directTable; }
Family elementwiseKernels() { return table; }

}  // namespace texel::kernels
