#include "graph/complex.h"

#include "core/error.h"
#include "graph/elementwise.h"
#include "graph/movement.h"

namespace texel {
namespace {

using enum Operator;

Tensor of(Operator op, const Tensor& x) { return apply(op, {x}); }
Tensor of(Operator op, const Tensor& x, const Tensor& y) { return apply(op, {x, y}); }
Tensor isZero(const Tensor& x) { return of(Equal, x, scalar(0)); }
Tensor isNegative(const Tensor& x) { return of(Less, x, scalar(0)); }

/// Zero wherever `factor` is, even where `x` has overflowed.
Tensor scaled(const Tensor& x, const Tensor& factor) {
  return select(isZero(factor), factor, x * factor);
}

/// Mirrors in the diagonal, which turns asin into asinh and atanh into atan.
Tensor swapParts(const Tensor& z) { return complex(imaginaryPart(z), realPart(z)); }

/// op(origin - z), for a function with a cut along the negative reals. Mirroring twice puts a real
/// z on the proper side of that cut, with no need for a negative zero.
Tensor ofDifference(Operator op, double origin, const Tensor& z) {
  return conjugate(of(op, complex(scalar(origin) - realPart(z), imaginaryPart(z))));
}

Tensor squareRoot(const Tensor& a, const Tensor& b) {
  const Tensor half = scalar(0.5);
  const Tensor larger = of(Sqrt, of(Hypot, a, b) * half + of(Abs, a) * half);
  const Tensor smaller = scaled(half / larger, of(Abs, b));
  const Tensor height = select(isNegative(a), larger, smaller);
  return complex(select(isNegative(a), smaller, larger),
                 select(isNegative(b), of(Neg, height), height));
}

/// Kahan's forms, from "Branch Cuts for Complex Elementary Functions": nothing in them cancels.
Tensor inverseSineOrCosine(Operator op, const Tensor& z) {
  const Tensor p = op == Acosh ? of(Sqrt, z - scalar(1)) : ofDifference(Sqrt, 1, z);
  const Tensor q = of(Sqrt, z + scalar(1));
  const Tensor mixed = conjugate(p) * q;
  const Tensor height = of(Asinh, op == Acosh ? realPart(mixed) : imaginaryPart(mixed));
  if (op == Asin) return complex(of(Atan2, realPart(z), realPart(p * q)), height);
  const Tensor angle =
      scalar(2) * of(Atan2, op == Acos ? realPart(p) : imaginaryPart(p), realPart(q));
  return op == Acos ? complex(angle, of(Neg, height)) : complex(height, angle);
}

}  // namespace

Tensor applyComplex(Operator op, std::span<const Tensor> operands) {
  const Tensor& z = operands.front();
  const Tensor& w = operands.back();
  const Tensor a = realPart(z);
  const Tensor b = imaginaryPart(z);
  const Tensor c = realPart(w);
  const Tensor d = imaginaryPart(w);
  const Tensor one = scalar(1);
  switch (op) {
    case Add:
    case Sub:
      return complex(of(op, a, c), of(op, b, d));
    case Neg:
      return complex(of(op, a), of(op, b));
    case Equal:
    case NotEqual:
      return of(op == Equal ? LogicalAnd : LogicalOr, of(op, a, c), of(op, b, d));
    case Multiply:
    case Square:
      return complex(a * c - b * d, a * d + b * c);
    case Divide: {
      // Scaling the divisor to unit length first keeps its square from overflowing.
      const Tensor length = of(Hypot, c, d);
      const Tensor product = z * complex(c / length, of(Neg, d) / length);
      return complex(realPart(product) / length, imaginaryPart(product) / length);
    }
    case Reciprocal:
      return one / z;
    case Sign: {
      const Tensor length = of(Hypot, a, b);
      return select(isZero(length), z, complex(a / length, b / length));
    }
    case Sqrt:
      return squareRoot(a, b);
    case Exp:
      return complex(of(Exp, a) * of(Cos, b), scaled(of(Exp, a), of(Sin, b)));
    case Expm1:
      return complex(of(Expm1, a) * of(Cos, b) - scalar(2) * of(Square, of(Sin, b / scalar(2))),
                     imaginaryPart(of(Exp, z)));
    case Sinh:
      return complex(of(Sinh, a) * of(Cos, b), scaled(of(Cosh, a), of(Sin, b)));
    case Log:
      return complex(of(Log, of(Hypot, a, b)), of(Atan2, b, a));
    case Log1p: {
      const Tensor plain = of(Log, z + one);
      const Tensor nearZero = of(Log1p, a * (a + scalar(2)) + b * b) / scalar(2);
      return complex(select(of(Less, of(Hypot, a, b), scalar(0.5)), nearZero, realPart(plain)),
                     imaginaryPart(plain));
    }
    case Pow:
      return select(isZero(z), cast(isZero(w), DType::Float32), of(Exp, w * of(Log, z)));
    case Asin:
    case Acos:
    case Acosh:
      return inverseSineOrCosine(op, z);
    case Atanh: {
      const Tensor twice = of(Log1p, z) - ofDifference(Log1p, 0, z);
      return complex(realPart(twice) / scalar(2), imaginaryPart(twice) / scalar(2));
    }
    case Asinh:
    case Atan:
      return swapParts(of(op == Asinh ? Asin : Atanh, swapParts(z)));
    default:
      fail("complex64 is not supported");
  }
}

Tensor conjugate(const Tensor& z) { return complex(realPart(z), of(Neg, imaginaryPart(z))); }

Tensor runningProducts(Tensor z, int axis, ScanOptions options) {
  const auto earlier = [&](int steps) {
    if (options.isReversed) steps = -steps;
    return pad(z, axis, steps, -steps, 1);
  };
  if (options.isExclusive && z.size() > 0) z = earlier(1);
  // Each turn doubles the number of factors in an element.
  for (int steps = 1; steps < z.shape[axis]; steps *= 2) z = z * earlier(steps);
  return z;
}

}  // namespace texel
