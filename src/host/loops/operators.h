// The elementwise operators on single elements; see graph/operators.h for the table. An `int`
// overload stands in front where int32 needs other rules, and its arithmetic always wraps.
#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <numbers>

#include "core/dtype.h"
#include "host/loops/exponential.h"

// NOLINTBEGIN(readability-identifier-naming): each function is named after its operator.
namespace texel::host::op {

template <typename T>
using Wrapping = std::conditional_t<std::integral<T>, std::uint32_t, T>;

template <typename T>
T Add(T a, T b) {
  return static_cast<T>(Wrapping<T>(a) + Wrapping<T>(b));
}
template <typename T>
T Sub(T a, T b) {
  return static_cast<T>(Wrapping<T>(a) - Wrapping<T>(b));
}
template <typename T>
T Multiply(T a, T b) {
  return static_cast<T>(Wrapping<T>(a) * Wrapping<T>(b));
}
template <typename T>
T Neg(T x) {
  return static_cast<T>(-Wrapping<T>(x));
}
auto Square(auto x) { return Multiply(x, x); }
inline int Abs(int x) { return x < 0 ? Neg(x) : x; }
inline float Abs(float x) { return std::abs(x); }
inline float Divide(float a, float b) { return a / b; }
inline float Reciprocal(float x) { return 1 / x; }

inline int FloorDiv(int a, int b) {
  if (b == 0) return 0;
  if (b == -1) return Neg(a);
  return a / b - static_cast<int>(a % b != 0 && (a < 0) != (b < 0));
}
/// In double, since a float quotient can round up to the next whole number.
inline float FloorDiv(float a, float b) {
  return static_cast<float>(std::floor(double{a} / double{b}));
}

inline int Mod(int a, int b) { return b == 0 ? 0 : Sub(a, Multiply(FloorDiv(a, b), b)); }
inline float Mod(float a, float b) {
  const float remainder = std::fmod(a, b);
  return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

inline int Pow(int base, int exponent) {
  if (exponent < 0 && base != 1 && base != -1) return 0;
  int result = 1;
  for (auto bits = static_cast<std::uint32_t>(exponent); bits != 0; bits >>= 1) {
    if (bits & 1) result = Multiply(result, base);
    base = Square(base);
  }
  return result;
}
inline float Pow(float base, float exponent) {
  return exponent == 2 ? base * base : std::pow(base, exponent);
}

inline bool IsNan(int /*x*/) { return false; }
inline bool IsNan(float x) { return x != x; }
inline bool IsInf(float x) { return std::isinf(x); }
inline bool IsFinite(float x) { return std::isfinite(x); }

bool Equal(auto a, auto b) { return a == b; }
bool NotEqual(auto a, auto b) { return a != b; }
bool Less(auto a, auto b) { return a < b; }
bool LessEqual(auto a, auto b) { return a <= b; }
bool Greater(auto a, auto b) { return a > b; }
bool GreaterEqual(auto a, auto b) { return a >= b; }
inline bool LogicalAnd(int a, int b) { return a != 0 && b != 0; }
inline bool LogicalOr(int a, int b) { return a != 0 || b != 0; }
inline bool LogicalNot(int x) { return x == 0; }
inline int BitwiseAnd(int a, int b) { return a & b; }

auto Maximum(auto a, auto b) { return a > b || IsNan(a) ? a : b; }
auto Minimum(auto a, auto b) { return a < b || IsNan(a) ? a : b; }
auto Clip(auto x, auto low, auto high) {
  x = x < low ? low : x;
  return x > high ? high : x;
}
/// The condition arrives with the type of the other operands, so only its bits count.
auto Select(auto whenTrue, auto whenFalse, auto condition) {
  return std::bit_cast<Word>(condition) != 0 ? whenTrue : whenFalse;
}
auto Prelu(auto x, auto slope) { return x < 0 ? Multiply(x, slope) : x; }
auto Sign(auto x) { return static_cast<decltype(x)>(int{x > 0} - int{x < 0}); }
auto Step(auto x, auto otherwise) { return x > 0 ? 1 : IsNan(x) ? x : otherwise; }

inline int Ceil(int x) { return x; }
inline float Ceil(float x) { return std::ceil(x); }
inline int Floor(int x) { return x; }
inline float Floor(float x) { return std::floor(x); }
inline int Round(int x) { return x; }
inline float Round(float x) { return std::nearbyint(x); }

bool ToBool(auto x) { return x != 0; }
float ToFloat(auto x) { return static_cast<float>(x); }
int ToInt(auto x) { return toInt32(x); }

inline float Sqrt(float x) { return std::sqrt(x); }
inline float Rsqrt(float x) { return 1 / std::sqrt(x); }
inline float Hypot(float a, float b) { return std::hypot(a, b); }
inline float Exp(float x) { return splitExp(x).value(); }
inline float Expm1(float x) { return splitExp(x).valueLessOne(); }
inline float Log(float x) { return std::log(x); }
inline float Log1p(float x) { return std::log1p(x); }
/// The polynomials are those of glsl/library/exponential.glsl. The second is log2(1 - erf(x)).
inline float Erf(float x) {
  const float square = x * x;
  float near = -0.0267113112F + square * (0.00491755223F - square * 0.000563142588F);
  near = x * (1.12837911F + square * (-0.37612325F + square * (0.112801798F + square * near)));
  const float a = std::abs(x) > 4 ? 4 : std::abs(x);
  float far = -0.127871826F + a * (0.0213202257F - a * 0.00165969494F);
  far = -0.0038545162F + a * (-1.61212277F + a * (-0.944228292F + a * far));
  far = std::copysign(1 - Exp(far * std::numbers::ln2_v<float>), x);
  return a < 1 ? near : far;
}

inline float Sin(float x) { return std::sin(x); }
inline float Cos(float x) { return std::cos(x); }
inline float Tan(float x) { return std::tan(x); }
inline float Asin(float x) { return std::asin(x); }
inline float Acos(float x) { return std::acos(x); }
inline float Atan(float x) { return std::atan(x); }
inline float Atan2(float y, float x) { return std::atan2(y, x); }
inline float Sinh(float x) { return std::sinh(x); }
inline float Cosh(float x) { return std::cosh(x); }
inline float Tanh(float x) {
  const float decay = Expm1(-2 * std::abs(x));
  return std::copysign(decay / (2 + decay), x);
}
inline float Asinh(float x) { return std::asinh(x); }
inline float Acosh(float x) { return x < 1 ? NAN : std::acosh(x); }
inline float Atanh(float x) { return std::atanh(x); }

inline float Elu(float x) { return x < 0 ? Expm1(x) : x; }
inline float Selu(float x) { return x < 0 ? 1.7580993408F * Expm1(x) : 1.0507009874F * x; }
inline float Sigmoid(float x) {
  const float small = Exp(-std::abs(x));
  return (x < 0 ? small : 1) / (1 + small);
}
inline float Softplus(float x) { return (x < 0 ? 0 : x) + std::log1p(Exp(-std::abs(x))); }

}  // namespace texel::host::op
// NOLINTEND(readability-identifier-naming)
