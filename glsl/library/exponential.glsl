// The exponential, and what is built on it. The built-in exp may err by 2e-5 near overflow, and
// says nothing of exp(x) - 1 near 0. The polynomials here and in the other files are minimax fits.

const float LOG2_E = 1.44269504;
const float LN2 = 0.693147181;
// ln 2 in two parts. The first has 9 bits, so that its product with any exponent is exact.
const float LN2_HIGH = 0.693359375;
const float LN2_LOW = -2.12194440e-4;

// exp(x) - 1 for |x| up to ln 2 / 2.
vec4 expm1NearZero(vec4 x) {
  vec4 series = 0.0416672006 + x * (0.00836653821 + x * 0.00138825143);
  return x + x * x * (0.49999997 + x * (0.166665435 + x * series));
}

// exp(x) is (1 + the result) * 2^exponent.
vec4 splitExp(vec4 x, out vec4 exponent) {
  exponent = nearestWhole(x * LOG2_E);
  return expm1NearZero(opaque(x - exponent * LN2_HIGH) - exponent * LN2_LOW);
}

vec4 opExp(vec4 x) {
  vec4 exponent = vec4(0), fraction = splitExp(clamp(x, -105.0, 90.0), exponent);
  return unlessNan(x, timesPowerOfTwo(1.0 + fraction, exponent));
}

vec4 opExpm1(vec4 x) {
  vec4 exponent = vec4(0), fraction = splitExp(clamp(x, -20.0, 90.0), exponent);
  vec4 awayFromZero = timesPowerOfTwo(1.0 + fraction, exponent) - 1.0;
  return unlessNan(x, select(bvec4(exponent), awayFromZero, fraction));
}

// Shorter than opExpm1, since nothing can overflow. May lose a NaN.
vec4 expm1OfNegative(vec4 x) {
  vec4 exponent = vec4(0), fraction = splitExp(clamp(x, -20.0, 0.0), exponent), scale = powerOfTwo(exponent);
  return fraction * scale + opaque(scale - 1.0);
}

vec4 opElu(vec4 x) { return select(lessThan(x, vec4(0)), expm1OfNegative(x), x); }

vec4 opSelu(vec4 x) {
  return select(lessThan(x, vec4(0)), 1.75809934 * expm1OfNegative(x), 1.05070099 * x);
}

// A step of Newton's method makes it exactly a half at 0. `min` keeps an infinity out of that step.
vec4 opSigmoid(vec4 x) {
  vec4 divisor = 1.0 + opExp(-x), inverse = 1.0 / divisor;
  return inverse + inverse * opaque(1.0 - min(divisor, 3.4028234e38) * inverse);
}

vec4 opTanh(vec4 x) {
  vec4 decay = opaque(expm1OfNegative(-2.0 * abs(x)));
  return unlessNan(x, flipSign(abs(decay) / (2.0 + decay), x));
}

// exp(|x|) / 2, which overflows later than exp(|x|) does. May lose a NaN.
vec4 halfExpOfMagnitude(vec4 x) {
  vec4 exponent = vec4(0), fraction = splitExp(min(abs(x), 90.0), exponent);
  return timesPowerOfTwo(1.0 + fraction, exponent - 1.0);
}

vec4 opCosh(vec4 x) {
  vec4 growth = halfExpOfMagnitude(x);
  return unlessNan(x, growth + 0.25 / growth);
}

vec4 opSinh(vec4 x) {
  vec4 growth = halfExpOfMagnitude(x), square = x * x;
  vec4 nearZero = x + x * square * (1.0 / 6.0 + square * (1.0 / 120.0 + square * (1.0 / 5040.0)));
  vec4 awayFromZero = flipSign(growth - 0.25 / growth, x);
  return unlessNan(x, select(lessThan(square, vec4(0.25)), nearZero, awayFromZero));
}

// From 1 on, the polynomial is log2(1 - erf(x)). The built-in exp2 will do for so small a term.
vec4 opErf(vec4 x) {
  vec4 square = x * x, a = min(abs(x), 4.0);
  vec4 near = -0.0267113112 + square * (0.00491755223 - square * 0.000563142588);
  near = x * (1.12837911 + square * (-0.37612325 + square * (0.112801798 + square * near)));
  vec4 far = -0.127871826 + a * (0.0213202257 - a * 0.00165969494);
  far = 1.0 - exp2(-0.0038545162 + a * (-1.61212277 + a * (-0.944228292 + a * far)));
  return unlessNan(x, select(lessThan(a, vec4(1)), near, flipSign(far, x)));
}
