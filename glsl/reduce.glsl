// Combines one of the `parts` parts of an axis. ALONG_ROWS, the axis runs along x's rows, and the
// result's rows have one element; otherwise each step along the axis is `stepRows` rows of x.

Texel compute(int row, int column) {
#if !ALONG_ROWS
  int rowInStep = peelRow(row, stepRows);
#endif
  int slice = row;
  int first = peelRow(slice, parts) * partSteps;
  int last = min(first + partSteps, steps);
  Texel identity = Texel(SCALAR_FROM_BITS(identityBits));
  Texel total = identity;
#if ALONG_ROWS
  LOOP(i, first) {
    total = COMBINE(total, select(lanesBelow(axisLength, i), x(slice, i), identity));
    UNTIL(i, last);
  }
  total = COMBINE(total, total.zwxy);
  return COMBINE(total, total.yxwz);
#else
  LOOP(i, first) {
    total = COMBINE(total, x((slice * axisLength + i) * stepRows + rowInStep, column));
    UNTIL(i, last);
  }
  return total;
#endif
}
