// The logarithm, and what is built on it. Near 1 the built-in log has only an absolute error bound.

// A positive `x` is the result times 2^exponent, and the result lies between sqrt(1/2) and sqrt(2).
vec4 splitAroundOne(vec4 x, out vec4 exponent) {
  const int SQRT_HALF_BITS = 0x3f3504f3;
  ivec4 offset = magnitudeBits(x) - SQRT_HALF_BITS;
  exponent = vec4(offset & -EXPONENT_UNIT) * (1.0 / float(EXPONENT_UNIT));
  return intBitsToFloat((offset & 0x007fffff) + SQRT_HALF_BITS);
}

// log(m) - z, where z = 2 (m - 1) / (m + 1).
vec4 logSeriesTail(vec4 z) {
  vec4 square = z * z;
  return z * square * (0.0833334699 + square * (0.0124929771 + square * 0.00233376189));
}

// log(x), given that x = (1 + fraction) * 2^exponent wherever it is positive and finite.
vec4 logFromParts(vec4 x, vec4 fraction, vec4 exponent) {
  vec4 z = fraction / (1.0 + 0.5 * fraction);
  vec4 result = select(isFinite(x), exponent * LN2 + (z + logSeriesTail(z)), x);
  return select(isZero(x), vec4(-INFINITY), select(hasSignBit(x), vec4(NAN), result));
}

vec4 opLog(vec4 x) {
  vec4 exponent = vec4(0), significand = splitAroundOne(x, exponent);
  return logFromParts(x, opaque(significand - 1.0), exponent);
}

vec4 opLog1p(vec4 x) {
  vec4 exponent = vec4(0), significand = splitAroundOne(1.0 + x, exponent);
  return logFromParts(1.0 + x, select(bvec4(exponent), significand - 1.0, x), exponent);
}

vec4 opSoftplus(vec4 x) { return max(x, 0.0) + opLog1p(opExp(-abs(x))); }

// Beyond 1e8 both asinh and acosh are log(2x), and the square might overflow.
vec4 opAsinh(vec4 x) {
  vec4 a = abs(x);
  bvec4 isHuge = greaterThan(a, vec4(1e8));
  vec4 excess = a + a * a / (1.0 + sqrt(1.0 + a * a));
  return flipSign(opLog1p(select(isHuge, a, excess)) + vec4(isHuge) * LN2, x);
}

vec4 opAcosh(vec4 x) {
  vec4 above = opaque(x - 1.0);
  bvec4 isHuge = greaterThan(x, vec4(1e8));
  vec4 excess = above + sqrt(above * (x + 1.0));
  vec4 result = opLog1p(select(isHuge, x, excess)) + vec4(isHuge) * LN2;
  return select(lessThan(x, vec4(1)), vec4(NAN), result);
}

vec4 opAtanh(vec4 x) {
  vec4 a = abs(x), result = 0.5 * opLog1p(2.0 * a / (1.0 - a));
  return select(greaterThan(a, vec4(1)), vec4(NAN), flipSign(result, x));
}
