// Combines one of the `parts` parts of an axis. ALONG_ROWS, the axis runs along x's rows, and the
// result's rows have one element; otherwise each step along the axis is `stepRows` rows of x,
// or UNROLL neighbouring rows, which are fetched together.

Texel compute(int row, int column) {
#if !ALONG_ROWS
  int rowInStep = UNROLL > 1 ? 0 : peelRow(row, stepRows);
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
    int firstRow = (slice * steps + i) * stepRows + rowInStep;
    FOR_ROWS(total = COMBINE(total, xOf(firstRow, n, column)));
    UNTIL(i, last);
  }
  return total;
#endif
}
