// Roots of unity. A vec2 is a complex number, and a vec4 is two of them.

vec2 complexProduct(vec2 a, vec2 b) { return a * b.x + a.yx * vec2(-b.y, b.y); }
vec4 complexProduct(vec4 a, vec2 b) { return a * b.x + a.yxwz * vec4(-b.y, b.y, -b.y, b.y); }

// exp(-2 pi i turn / period), for 0 <= turn < period. The built-in sine may be off by 5e-4, so
// whole quarters of the circle are taken off in integers, and Taylor's series do the rest.
vec2 unitRoot(int turn, int period) {
  int quarters = int(4.0 * float(turn) / float(period) + 0.5);
  float angle = refinedQuotient(vec4(quarters * period - 4 * turn), vec4(period)).x * 1.57079632679;
  float square = angle * angle;
  vec2 series = 1.0 / vec2(40320, 362880) - square / vec2(3628800, 39916800);
  series = 1.0 / vec2(720, 5040) - square * series;
  series = 1.0 / vec2(24, 120) - square * series;
  series = 1.0 / vec2(2, 6) - square * series;
  vec2 root = vec2(1, angle) - vec2(1, angle) * square * series;
  root = (quarters & 1) == 0 ? root : vec2(root.y, -root.x);
  return (quarters & 2) == 0 ? root : -root;
}

// exp(-pi i k^2 / count), for 0 <= k < count.
vec2 chirpAt(int k, int count) {
  ivec2 turn = ivec2(0);
  floorRatio(ivec2(k), ivec2(k), ivec2(0), ivec2(2 * count), turn);
  return unitRoot(turn.x, 2 * count);
}
