// The parts of a float32, for functions that must be more exact than GLSL promises.

const int SIGN_BIT = ~0x7fffffff;
const int EXPONENT_UNIT = 0x00800000;
const int ONE_BITS = 0x3f800000;

// Gives `x`, but no compiler can tell, as the bit comes from a uniform. Metal, Direct3D and Mesa
// reorder float arithmetic as if it were exact; they cannot reorder it across this.
vec4 opaque(vec4 x) { return intBitsToFloat(floatBitsToInt(x) ^ (INFINITY_BITS & 1)); }

// Built-in functions such as clamp may lose a NaN.
vec4 unlessNan(vec4 x, vec4 result) { return select(isNan(x), x, result); }
vec4 unlessNan(vec4 a, vec4 b, vec4 result) {
  ivec4 larger = max(magnitudeBits(a), magnitudeBits(b));
  return select(greaterThan(larger, ivec4(INFINITY_BITS)), vec4(NAN), result);
}

bvec4 hasSignBit(vec4 x) { return lessThan(floatBitsToInt(x), ivec4(0)); }

// A denormal counts as zero.
bvec4 isZero(vec4 x) { return lessThan(magnitudeBits(x), ivec4(EXPONENT_UNIT)); }

// `x`, negated where `signs` has its highest bit set.
vec4 flipSign(vec4 x, ivec4 signs) { return intBitsToFloat(floatBitsToInt(x) ^ (signs & SIGN_BIT)); }
vec4 flipSign(vec4 x, vec4 signs) { return flipSign(x, floatBitsToInt(signs)); }

// The exponent stays where it is in the word: that saves a shift, which is slow on SwiftShader.
ivec4 exponentBits(vec4 x) { return floatBitsToInt(x) & INFINITY_BITS; }
ivec4 significandOf(vec4 x) { return (floatBitsToInt(x) & 0x007fffff) | EXPONENT_UNIT; }

bvec4 isNormal(vec4 x) {
  return lessThan(uvec4(exponentBits(x) - EXPONENT_UNIT), uvec4(INFINITY_BITS - EXPONENT_UNIT));
}

// The first 12 of the 24 significant bits. The product of two such halves is exact.
vec4 upperHalf(vec4 x) { return intBitsToFloat(floatBitsToInt(x) & ~0xfff); }

// Shorter than roundEven, where a tie may go either way.
vec4 nearestWhole(vec4 x) { return floor(x + 0.5); }

// For whole exponents from -126 to 127.
vec4 powerOfTwo(vec4 exponent) {
  return intBitsToFloat(ivec4(exponent * float(EXPONENT_UNIT) + float(ONE_BITS)));
}

// For `x` near 1 and whole exponents up to 250 either way. The second step overflows or underflows.
vec4 timesPowerOfTwo(vec4 x, vec4 exponent) {
  vec4 first = floor(0.5 * exponent);
  return opaque(x * powerOfTwo(first)) * powerOfTwo(exponent - first);
}

// Rounds to the 11 bits of a float16. A GPU may cut the others off as it stores one, and errors that
// all have one sign add up from layer to layer.
vec4 nearestFloat16(vec4 x) {
  vec4 halfUnit = intBitsToFloat(floatBitsToInt(x) & ~0x007fffff) * (1.0 / 2048.0);
  return intBitsToFloat(floatBitsToInt(x + halfUnit) & ~0x1fff);
}
