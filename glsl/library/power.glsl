// Roots and powers. GLSL leaves its own undefined for negative operands and for zero.

vec4 opSqrt(vec4 x) { return select(lessThan(x, vec4(0)), vec4(NAN), sqrt(x)); }

vec4 opRsqrt(vec4 x) {
  vec4 result = select(hasSignBit(x), vec4(NAN), inversesqrt(x));
  return select(isZero(x), flipSign(vec4(INFINITY), x), result);
}

// A power of two brings the squares into range, and rounds nothing.
vec4 opHypot(vec4 a, vec4 b) {
  ivec4 bits = clamp(max(exponentBits(a), exponentBits(b)), EXPONENT_UNIT, 253 * EXPONENT_UNIT);
  vec4 scale = intBitsToFloat(bits), inverse = intBitsToFloat(2 * ONE_BITS - bits);
  vec4 x = opaque(a * inverse), y = opaque(b * inverse), result = sqrt(x * x + y * y) * scale;
  return select(isInf(a), abs(a), select(isInf(b), abs(b), result));
}

// log|x| to about 32 bits: the result, which has 12, plus `low`.
vec4 extendedLog(vec4 x, out vec4 low) {
  vec4 exponent = vec4(0), significand = splitAroundOne(x, exponent);
  vec4 numerator = opaque(2.0 * significand - 2.0), denominator = significand + 1.0;
  vec4 z = numerator / denominator, zHigh = upperHalf(z), denominatorHigh = upperHalf(denominator);
  vec4 denominatorLow = opaque(significand - opaque(denominatorHigh - 1.0));
  vec4 zLow = (opaque(numerator - zHigh * denominatorHigh) - zHigh * denominatorLow) / denominator;
  vec4 tail = zLow + logSeriesTail(z) + exponent * LN2_LOW;
  vec4 high = upperHalf(exponent * LN2_HIGH + zHigh + tail);
  low = opaque(opaque(opaque(exponent * LN2_HIGH - high) + zHigh) + tail);
  return high;
}

// exp(y log|x|). The product reaches 88, where one float32 would be too coarse to hold it.
vec4 powerOfMagnitude(vec4 x, vec4 y) {
  vec4 logLow = vec4(0), logHigh = extendedLog(x, logLow);
  vec4 limit = 128.0 / max(abs(logHigh), 1e-30);
  vec4 bounded = clamp(y, -limit, limit), boundedHigh = upperHalf(bounded);
  vec4 high = boundedHigh * logHigh;
  vec4 low = opaque(opaque(bounded - boundedHigh) * logHigh + bounded * logLow);
  vec4 doublings = nearestWhole((high + low) * LOG2_E);
  vec4 rest = opaque(high - doublings * LN2_HIGH) + low - doublings * LN2_LOW;
  return timesPowerOfTwo(1.0 + expm1NearZero(rest), doublings);
}

// With the special cases of C's pow, but for y = 0.
vec4 generalPower(vec4 x, vec4 y) {
  vec4 result = powerOfMagnitude(x, y);
  vec4 ofExtreme = select(equal(isZero(x), hasSignBit(y)), vec4(INFINITY), vec4(0));
  vec4 ofNegative = select(equal(floor(y), y), result, vec4(NAN));
  result = select(isNormal(x), select(hasSignBit(x), ofNegative, result), ofExtreme);
  bvec4 isOdd = equal(y - 2.0 * floor(0.5 * y), vec4(1));
  result = select(isOdd, flipSign(result, x), result);
  return select(equal(x, vec4(1)), x, unlessNan(x, y, result));
}

// Small whole exponents, which are the usual ones, multiply: that is short, and 10^3 is exact.
vec4 opPow(vec4 x, vec4 y) {
  ivec4 whole = ivec4(clamp(y, 0.0, 15.0)) & 15;  // The mask ends the loop for a NaN too.
  bvec4 isGeneral = notEqual(magnitudeBits(y), floatBitsToInt(vec4(whole)));
  vec4 result = vec4(1), base = x;
  WHILE(whole != ivec4(0)) {
    result = select(bvec4(whole & 1), result * base, result);
    base *= base;
    whole >>= 1;
  }
  if (any(isGeneral)) result = select(isGeneral, generalPower(x, y), result);
  return result;
}

// Wraps. A negative exponent gives zero, unless the base is 1 or -1.
ivec4 opPow(ivec4 x, ivec4 y) {
  bvec4 isNegative = lessThan(y, ivec4(0));
  ivec4 result = select(isNegative, ivec4(equal(abs(x), ivec4(1))), ivec4(1));
  y = select(isNegative, y & 1, y);
  WHILE(y != ivec4(0)) {
    result = select(bvec4(y & 1), result * x, result);
    x *= x;
    y >>= 1;
  }
  return result;
}
