// Comparisons, logic and casts. A bool tensor's texel is an ivec4 of zeros and ones.

// NaN and infinity are told by their bits: calling isnan or isinf changes how Metal and Direct3D
// compile the whole program, and fast-math may fold `x != x`. It folds a test against the literal
// bits of infinity too, so those come from a uniform.
ivec4 magnitudeBits(vec4 x) { return floatBitsToInt(x) & 0x7fffffff; }
bvec4 isNan(vec4 x) { return greaterThan(magnitudeBits(x), ivec4(INFINITY_BITS)); }
bvec4 isInf(vec4 x) { return equal(magnitudeBits(x), ivec4(INFINITY_BITS)); }
bvec4 isFinite(vec4 x) { return lessThan(magnitudeBits(x), ivec4(INFINITY_BITS)); }

ivec4 opIsNan(vec4 x) { return ivec4(isNan(x)); }
ivec4 opIsInf(vec4 x) { return ivec4(isInf(x)); }
ivec4 opIsFinite(vec4 x) { return ivec4(isFinite(x)); }

// An opaque operand keeps a compiler from making x == x true for a NaN.
ivec4 opEqual(vec4 a, vec4 b) { return ivec4(equal(a, opaque(b))); }
ivec4 opEqual(ivec4 a, ivec4 b) { return ivec4(equal(a, b)); }
ivec4 opNotEqual(vec4 a, vec4 b) { return 1 - opEqual(a, b); }
ivec4 opNotEqual(ivec4 a, ivec4 b) { return ivec4(notEqual(a, b)); }
ivec4 opLess(vec4 a, vec4 b) { return ivec4(lessThan(a, b)); }
ivec4 opLess(ivec4 a, ivec4 b) { return ivec4(lessThan(a, b)); }
ivec4 opLessEqual(vec4 a, vec4 b) { return ivec4(lessThanEqual(a, opaque(b))); }
ivec4 opLessEqual(ivec4 a, ivec4 b) { return ivec4(lessThanEqual(a, b)); }
ivec4 opGreater(vec4 a, vec4 b) { return ivec4(greaterThan(a, b)); }
ivec4 opGreater(ivec4 a, ivec4 b) { return ivec4(greaterThan(a, b)); }
ivec4 opGreaterEqual(vec4 a, vec4 b) { return ivec4(greaterThanEqual(a, opaque(b))); }
ivec4 opGreaterEqual(ivec4 a, ivec4 b) { return ivec4(greaterThanEqual(a, b)); }

ivec4 opLogicalAnd(ivec4 a, ivec4 b) { return ivec4(bvec4(a)) & ivec4(bvec4(b)); }
ivec4 opLogicalOr(ivec4 a, ivec4 b) { return ivec4(bvec4(a | b)); }
ivec4 opLogicalNot(ivec4 x) { return ivec4(not(bvec4(x))); }
ivec4 opBitwiseAnd(ivec4 a, ivec4 b) { return a & b; }

vec4 opSelect(vec4 a, vec4 b, ivec4 condition) { return select(bvec4(condition), a, b); }
ivec4 opSelect(ivec4 a, ivec4 b, ivec4 condition) { return select(bvec4(condition), a, b); }

ivec4 opToBool(vec4 x) { return ivec4(bvec4(magnitudeBits(x))); }
ivec4 opToBool(ivec4 x) { return ivec4(bvec4(x)); }
vec4 opToFloat(ivec4 x) { return vec4(x); }
ivec4 opToInt(ivec4 x) { return x; }

// Truncates and saturates, with NaN as 0.
ivec4 opToInt(vec4 x) {
  ivec4 whole = ivec4(clamp(select(isNan(x), vec4(0), x), -2147483648.0, 2147483520.0));
  return select(greaterThan(x, vec4(2147483520.0)), ivec4(0x7fffffff), whole);
}
