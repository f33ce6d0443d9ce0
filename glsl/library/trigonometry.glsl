// Trigonometry. GLSL gives its own functions no error bound at all.

const float HALF_PI = 1.57079633;
// Their sum is pi / 2. The first three have 12 bits each.
const vec4 HALF_PI_PARTS = vec4(1.57080078125, -4.45358455e-6, -8.70613803e-10, 6.22337217e-14);

// The bits of 1 / (2 pi), after 16 zeros.
const uint INVERSE_TURN_BITS[7] = uint[7](0x000028beu, 0x60db9391u, 0x054a7f09u, 0xd5f47d4du,
                                          0x377036d8u, 0xa5664f10u, 0xe4107f94u);

// Payne and Hanek's reduction, of a magnitude from 2048 on; the rest is `x + y`. It multiplies
// the significand by the 11 bytes of 1 / (2 pi) that matter: earlier ones give whole turns.
vec2 reduceHugeAngle(int bits, out int quadrant) {
  uint significand = uint((bits & 0x007fffff) | 0x00800000), sum = 0u;
  int offset = (bits >> 23) - 134, first = offset >> 3, shift = offset & 7;
  uvec2 turn = uvec2(0);  // The fraction of a turn, in 64 bits.
  LOOP(done, 0) {
    int at = first + 10 - done;
    uint digit = (INVERSE_TURN_BITS[at >> 2] << ((at & 3) * 8)) >> 24;
    sum = significand * digit + (sum >> 8);
    turn = (turn >> 8) | (uvec2(sum, turn.x) << 24);
    if (at <= first) break;
  }
  turn = (turn << shift) | uvec2(turn.y >> 1 >> (31 - shift), 0);
  quadrant = int((turn.x + 0x20000000u) >> 30);

  const float UNIT = 1.0 / 1073741824.0;  // In right angles.
  int units = int(turn.x) - (quadrant << 30);
  float coarse = intBitsToFloat(floatBitsToInt(float(units)) & ~0xfff);
  float fine = float(units - int(coarse)) + float(turn.y) * (1.0 / 4294967296.0);
  float high = bits < INFINITY_BITS ? coarse * (HALF_PI_PARTS.x * UNIT) : NAN;
  return vec2(high, fine * (HALF_PI * UNIT) + coarse * ((HALF_PI_PARTS.y + HALF_PI_PARTS.z) * UNIT));
}

// |x| is `quadrant` right angles plus the result, which is within pi / 4 of zero. `lost` is what
// the last rounding took from the result.
vec4 reduceAngle(vec4 x, out ivec4 quadrant, out vec4 lost) {
  const float LIMIT = 6400.0;  // Under 4096 right angles, so that their count has 12 bits.
  vec4 count = nearestWhole(min(abs(x), LIMIT) * (1.0 / HALF_PI));
  vec4 high = opaque(abs(x) - count * HALF_PI_PARTS.x), low = -count * HALF_PI_PARTS.w;
  high = opaque(opaque(high - count * HALF_PI_PARTS.y) - count * HALF_PI_PARTS.z);
  quadrant = ivec4(count);

  // Lane by lane, since SwiftShader runs the body of a loop once even where it is not entered.
  ivec4 bits = magnitudeBits(x), limit = floatBitsToInt(vec4(LIMIT));
  int lanes = any(greaterThan(bits, limit)) ? 4 : 0;
  FOR_RANGE(lane, 0, lanes) {
    if (bits.x > limit.x) {
      // Metal may lose what is written to a swizzle that is passed as an `out` argument.
      int itsQuadrant = 0;
      vec2 rest = reduceHugeAngle(bits.x, itsQuadrant);
      high.x = rest.x, low.x = rest.y, quadrant.x = itsQuadrant;
    }
    bits = bits.yzwx, high = high.yzwx, low = low.yzwx, quadrant = quadrant.yzwx;
  }
  vec4 rest = opaque(high + low);
  lost = opaque(high - rest) + low;
  return rest;
}

// The sine of `rest` plus `quadrant` right angles.
vec4 sineInQuadrant(vec4 rest, ivec4 quadrant) {
  vec4 square = rest * rest;
  vec4 series = -0.166666552 + square * (0.00833216868 - square * 0.000195159868);
  vec4 sine = rest + rest * square * series;
  vec4 cosine = 1.0 + square * (-0.499998838 + square * (0.0416556858 - square * 0.0013590625));
  return flipSign(select(bvec4(quadrant & 1), cosine, sine), quadrant * 0x40000000);
}

vec4 opSin(vec4 x) {
  ivec4 quadrant = ivec4(0);
  vec4 lost = vec4(0), rest = reduceAngle(x, quadrant, lost);
  return flipSign(sineInQuadrant(rest, quadrant), x);
}

vec4 opCos(vec4 x) {
  ivec4 quadrant = ivec4(0);
  vec4 lost = vec4(0), rest = reduceAngle(x, quadrant, lost);
  return sineInQuadrant(rest, quadrant + 1);
}

// A step of Newton's method corrects the division, since near a pole, where the result is large,
// tfjs's suite allows less than one unit in the last place.
vec4 opTan(vec4 x) {
  ivec4 quadrant = ivec4(0);
  vec4 lost = vec4(0), rest = reduceAngle(x, quadrant, lost);
  vec4 sine = sineInQuadrant(rest, quadrant), cosine = sineInQuadrant(rest, quadrant + 1);
  vec4 ratio = sine / cosine, ratioHigh = upperHalf(ratio), cosineHigh = upperHalf(cosine);
  vec4 cosineLow = opaque(cosine - cosineHigh) - sine * lost;
  vec4 residual = opaque(sine - ratioHigh * cosineHigh) - opaque(ratio - ratioHigh) * cosineHigh;
  return flipSign(ratio + opaque(residual - ratio * cosineLow) / cosine, x);
}

// For `t` from 0 to 1.
vec4 atanOfFraction(vec4 t) {
  vec4 square = t * t;
  vec4 series = 0.0432120897 + square * (-0.0163680688 + square * 0.00292072725);
  series = -0.142110571 + square * (0.106660135 + square * (-0.0755223334 + square * series));
  return t + t * square * (-0.333331525 + square * (0.199937731 + square * series));
}

vec4 opAtan2(vec4 y, vec4 x) {
  vec4 smaller = min(abs(x), abs(y)), larger = max(abs(x), abs(y));
  // Two zeros lie on the axis, and two infinities on the diagonal.
  vec4 slope = select(equal(smaller, larger), sign(larger), opDivide(smaller, larger));
  vec4 angle = atanOfFraction(slope);
  angle = select(greaterThan(abs(y), abs(x)), HALF_PI - angle, angle);
  angle = select(hasSignBit(x), 2.0 * HALF_PI - angle, angle);
  return unlessNan(x, y, flipSign(angle, y));
}

vec4 opAtan(vec4 x) { return opAtan2(x, vec4(1)); }

// sqrt(1 - x^2), without the cancellation near 1.
vec4 otherLeg(vec4 x) { return opSqrt(opaque(1.0 - x) * opaque(1.0 + x)); }

vec4 opAsin(vec4 x) { return opAtan2(x, otherLeg(x)); }
vec4 opAcos(vec4 x) { return opAtan2(otherLeg(x), x); }
