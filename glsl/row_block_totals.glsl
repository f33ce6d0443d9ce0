// Combines each block of `blockSteps` texels of a row into one element: four blocks to a fragment.

Texel compute(int row, int column) {
  Texel identity = Texel(SCALAR_FROM_BITS(identityBits));
  Texel a = identity, b = identity, c = identity, d = identity;
  int first = column * 4 * blockSteps;
#define TAKE(total, at) total = COMBINE(total, select(lanesBelow(axisLength, at), x(row, at), identity))
  LOOP(i, first) {
    TAKE(a, i);
    TAKE(b, i + blockSteps);
    TAKE(c, i + 2 * blockSteps);
    TAKE(d, i + 3 * blockSteps);
    UNTIL(i, first + blockSteps);
  }
  transposeTexels(a, b, c, d);
  return COMBINE(COMBINE(a, b), COMBINE(c, d));
}
