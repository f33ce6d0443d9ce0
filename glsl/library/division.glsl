// Division and remainders. Dividing an int32 by zero gives zero.

// A GPU multiplies by the reciprocal, which may be two units off. This takes only 12 bits from that,
// so that their products are exact, and the rest from the remainder. It is good to about 31 bits
// before it rounds, so a quotient that is a float is exact. It is for operands of moderate size.
vec4 refinedQuotient(vec4 a, vec4 b) {
  vec4 inverse = 1.0 / b, high = upperHalf(a * inverse), bHigh = upperHalf(b);
  return high + (opaque(a - high * bHigh) - high * opaque(b - bHigh)) * inverse;
}

// The bits of a power of two near 1 / sqrt(|x|), whatever `x` is.
ivec4 moderatorBits(vec4 x) { return 0x5f000000 - ((floatBitsToInt(x) >> 1) & ONE_BITS); }

// With both exponents halved, no reciprocal or remainder underflows. Only an infinity, or a divisor
// of zero, spoils the refinement, and then the plain quotient is right.
vec4 opDivide(vec4 a, vec4 b) {
  ivec4 aScale = moderatorBits(a), bScale = moderatorBits(b);
  a = opaque(a * intBitsToFloat(aScale)), b = opaque(b * intBitsToFloat(bScale));
  vec4 refined = refinedQuotient(a, b);
  return select(isFinite(refined), refined, a / b) * intBitsToFloat(ONE_BITS + (bScale - aScale));
}

vec4 opReciprocal(vec4 x) { return opDivide(vec4(1), x); }

// Unlike abs, this holds the magnitude of the lowest int32.
uvec4 unsignedMagnitude(ivec4 x) {
  uvec4 negative = uvec4(lessThan(x, ivec4(0)));
  return (uvec4(x) ^ (0u - negative)) + negative;
}

// GLSL leaves the division of negative integers undefined, so this divides magnitudes.
ivec4 opFloorDiv(ivec4 a, ivec4 b) {
  uvec4 dividend = unsignedMagnitude(a), divisor = max(unsignedMagnitude(b), 1u);
  ivec4 roundedDown = ivec4(dividend / divisor);
  ivec4 roundedUp = roundedDown + ivec4(notEqual(uvec4(roundedDown) * divisor, dividend));
  return select(lessThan(a ^ b, ivec4(0)), -roundedUp, roundedDown) * ivec4(bvec4(b));
}

ivec4 opMod(ivec4 a, ivec4 b) { return (a - b * opFloorDiv(a, b)) * ivec4(bvec4(b)); }

// Gives a - b floor(a / b), and the low 32 bits of that quotient. This is long division of the
// significands, 16 bits a turn. A float only estimates each digit: what is left after it is small,
// so wrapping integers get that right, and the next digit makes up for the estimate.
vec4 longDivision(vec4 a, vec4 b, out ivec4 quotient) {
  ivec4 negative = ivec4(hasSignBit(flipSign(a, b))) & ivec4(not(isZero(a)));
  ivec4 rest = significandOf(a) * (1 - 2 * negative), divisor = significandOf(b);
  ivec4 bitsLeft = max(exponentBits(a) - exponentBits(b), 0);  // In EXPONENT_UNITs.
  vec4 inverse = 1.0 / vec4(divisor);
  quotient = ivec4(0);
  LOOP(turn, 0) {
    ivec4 bits = min(bitsLeft, 16 * EXPONENT_UNIT);
    vec4 base = intBitsToFloat(ONE_BITS + bits);
    ivec4 digit = ivec4(nearestWhole(vec4(rest) * base * inverse));
    rest = rest * ivec4(base) - digit * divisor;
    quotient = quotient * ivec4(base) + digit;
    bitsLeft -= bits;
    if (bitsLeft == ivec4(0)) break;
  }
  ivec4 borrow = ivec4(lessThan(rest, ivec4(0)));
  vec4 fraction = opaque(vec4(rest + borrow * divisor) * (1.0 / 8388608.0));
  bvec4 isSmaller = lessThan(abs(a), abs(b));
  quotient = select(isSmaller, -negative, quotient - borrow);
  vec4 remainder = flipSign(fraction * intBitsToFloat(exponentBits(b)), b);
  return select(isSmaller, select(bvec4(negative), a + b, a), remainder);
}

// The floor of the true quotient, which a rounded one can pass: 1 / 0.1f rounds up to 10.
vec4 opFloorDiv(vec4 a, vec4 b) {
  ivec4 exact = ivec4(0);
  longDivision(a, b, exact);
  vec4 rounded = floor(opDivide(a, b));
  bvec4 fitsInteger = lessThan(exponentBits(rounded), ivec4(ONE_BITS + 30 * EXPONENT_UNIT));
  return select(isNormal(b), select(fitsInteger, vec4(exact), rounded), rounded);
}

vec4 opMod(vec4 a, vec4 b) {
  ivec4 quotient = ivec4(0);
  vec4 remainder = select(isFinite(a), longDivision(a, b, quotient), vec4(NAN));
  return unlessNan(b, select(isZero(b), vec4(NAN), remainder));
}
