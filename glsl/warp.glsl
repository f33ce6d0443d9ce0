// Where a warped image's pixels come from; see sample.glsl. Each mapping gives a point of the input
// in pixels, or OUTSIDE.

#define OUTSIDE vec2(-1)
#define EXTENT vec2(inputWidth, inputHeight)

bool isFinitePoint(vec2 point) { return all(isFinite(point.xyxy)); }

vec2 pick(bvec2 condition, vec2 whenTrue, vec2 whenFalse) {
  return vec2(condition.x ? whenTrue.x : whenFalse.x, condition.y ? whenTrue.y : whenFalse.y);
}

#if defined(ROTATION)
vec2 pointOf(int item, vec2 pixel) {
  vec2 center = vec2(centerX(0), centerY(0));
  vec2 arm = pixel - center;
  return arm * cosine(0) + vec2(-arm.y, arm.x) * sine(0) + center;
}

#elif defined(PROJECTION)
vec2 quotientOf(vec2 a, vec2 b) { return opDivide(a.xyxy, b.xyxy).xy; }

vec2 foldInside(vec2 point) {
  vec2 last = EXTENT - 1.0;
#if defined(REFLECT)
  point = mod(point, 2.0 * EXTENT);
  point = min(point, EXTENT + last - point);
#elif defined(WRAP)
  // TensorFlow counts laps of one pixel less than it moves by.
  vec2 laps = trunc(quotientOf(point, max(last, 1.0))) - vec2(lessThan(point, vec2(0)));
  point = pick(equal(point, clamp(point, vec2(0), last)), point, point - EXTENT * laps);
#endif
#if !defined(CONSTANT)
  point = clamp(point, vec2(0), last);
#endif
  return point;
}

vec2 pointOf(int item, vec2 pixel) {
  vec4 a = matrices(item, 0), b = matrices(item, 1);
  vec3 mapped = vec3(a.xw, b.z) * pixel.x + vec3(a.y, b.xw) * pixel.y + vec3(a.z, b.y, 1);
  vec2 point = quotientOf(mapped.xy, mapped.zz);
  return mapped.z != 0.0 && isFinitePoint(point) ? foldInside(point) : OUTSIDE;
}

#else
vec2 rounded(vec2 x) { return opaque(x.xyxy).xy; }

// GLSL's division may be 2.5 units off. For a whole divisor up to 4096 the remainder is exact.
vec2 nearestQuotient(vec2 dividend, vec2 divisor) {
  vec2 quotient = rounded(dividend / divisor);
  vec2 upper = upperHalf(quotient.xyxy).xy;
  vec2 remainder = rounded(dividend - upper * divisor) - rounded(quotient - upper) * divisor;
  return rounded(quotient + rounded(remainder / divisor));
}

// Each step is rounded as in TensorFlow, since that decides which pixel is the nearest at a tie.
vec2 pointOf(int item, vec2 pixel) {
  vec2 last = EXTENT - 1.0;
  vec4 box = boxes(item, 0).yxwz;
  vec2 gaps = vec2(outputWidth - 1, outputHeight - 1);
  vec2 pitch = nearestQuotient(rounded(rounded(box.zw - box.xy) * last), max(gaps, 1.0));
  vec2 point = rounded(box.xy * last) + rounded(pixel * pitch);
  // Rounding must not carry the last pixel out of a box that ends at the image's edge.
  vec2 end = pick(equal(point, clamp(point, vec2(0), last)), point, box.zw * last);
  point = pick(equal(pixel, gaps), end, point);
  point = pick(equal(gaps, vec2(0)), rounded(box.xy + box.zw) * 0.5 * last, point);
  return all(lessThanEqual(vec4(0, 0, point), vec4(point, last))) ? point : OUTSIDE;
}
#endif

void locate(int item, ivec2 pixel, out int image, out ivec2 corner, out vec2 fraction) {
  vec2 point = pointOf(item, vec2(pixel));
  point = isFinitePoint(point) ? clamp(point, OUTSIDE, EXTENT + 1.0) : OUTSIDE;
  corner = ivec2(floor(point));
  fraction = point - floor(point);
#if !BILINEAR
  corner += ivec2(greaterThanEqual(fraction, vec2(0.5)));
#endif
#if defined(BOXES)
  image = imageIndices(item);
#else
  image = item;
#endif
}

Texel pixelAt(int image, ivec2 pixel, int column) {
  Texel inside = images((image * inputHeight + pixel.y) * inputWidth + pixel.x, column);
  Texel outside = surroundings(0, column);
  Texel value = within(pixel, ivec2(inputWidth, inputHeight)) ? inside : outside;
#if defined(BOXES)
  value = within(image, batch) ? value : Texel(0);
#endif
  return value;
}
