// Arithmetic that is exact, or rounds once. int32 wraps. What is subtracted is opaque, or a compiler
// would make x - x zero even for an infinity.

vec4 opAdd(vec4 a, vec4 b) { return a + b; }
ivec4 opAdd(ivec4 a, ivec4 b) { return a + b; }
vec4 opSub(vec4 a, vec4 b) { return a - opaque(b); }
ivec4 opSub(ivec4 a, ivec4 b) { return a - b; }
vec4 opMultiply(vec4 a, vec4 b) { return a * b; }
ivec4 opMultiply(ivec4 a, ivec4 b) { return a * b; }
vec4 opSquare(vec4 x) { return x * x; }
ivec4 opSquare(ivec4 x) { return x * x; }
vec4 opNeg(vec4 x) { return opaque(-x); }
ivec4 opNeg(ivec4 x) { return -x; }
vec4 opAbs(vec4 x) { return abs(x); }
ivec4 opAbs(ivec4 x) { return abs(x); }

// Compilers turn a selection by `a > b` into max, which may lose a NaN, so these test the bits.
vec4 opMaximum(vec4 a, vec4 b) { return unlessNan(a, b, max(a, b)); }
ivec4 opMaximum(ivec4 a, ivec4 b) { return max(a, b); }
vec4 opMinimum(vec4 a, vec4 b) { return unlessNan(a, b, min(a, b)); }
ivec4 opMinimum(ivec4 a, ivec4 b) { return min(a, b); }

// NaN fails both comparisons, and stays. Without `opaque` they would become min and max, and lose it.
vec4 opClip(vec4 x, vec4 low, vec4 high) {
  x = select(lessThan(x, low), opaque(low), x);
  return select(greaterThan(x, high), opaque(high), x);
}

ivec4 opClip(ivec4 x, ivec4 low, ivec4 high) { return min(max(x, low), high); }

vec4 opPrelu(vec4 x, vec4 slope) { return select(lessThan(x, vec4(0)), x * slope, x); }
ivec4 opPrelu(ivec4 x, ivec4 slope) { return select(lessThan(x, ivec4(0)), x * slope, x); }

vec4 opSign(vec4 x) { return vec4(greaterThan(x, vec4(0))) - vec4(lessThan(x, vec4(0))); }
ivec4 opSign(ivec4 x) { return sign(x); }

vec4 opStep(vec4 x, vec4 otherwise) {
  return select(isNan(x), x, select(greaterThan(x, vec4(0)), vec4(1), otherwise));
}
ivec4 opStep(ivec4 x, ivec4 otherwise) { return select(greaterThan(x, ivec4(0)), ivec4(1), otherwise); }

vec4 opCeil(vec4 x) { return ceil(x); }
ivec4 opCeil(ivec4 x) { return x; }
vec4 opFloor(vec4 x) { return floor(x); }
ivec4 opFloor(ivec4 x) { return x; }
vec4 opRound(vec4 x) { return roundEven(x); }
ivec4 opRound(ivec4 x) { return x; }
