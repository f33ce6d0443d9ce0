// The index of the first greatest element in one of the `parts` parts of an axis, or of the first
// least if `flip` is all ones. A step is a texel ALONG_ROWS, the winner of an earlier part
// AMONG_CANDIDATES, and otherwise `stepRows` rows of x.

ivec4 merits(vec4 v) { return select(isNan(v), ivec4(lowestKey), orderKeys(v) ^ flip); }
ivec4 merits(ivec4 v) { return v ^ flip; }
int merit(float v) { return merits(vec4(v)).x; }
int merit(int v) { return v ^ flip; }

#if defined(AMONG_CANDIDATES)
int compute(int line) {
  int indexInStep = peel(line, stepSpan);
  int first = peel(line, parts) * partSteps;
  ivec2 best = noItem;
  FOR_RANGE(i, first, min(first + partSteps, steps)) {
    int index = candidates((line * steps + i) * stepSpan + indexInStep);
    best = earlierOf(best, ivec2(merit(x((line * axisLength + index) * stepSpan + indexInStep)), index));
  }
  return best.y;
}
#elif defined(ALONG_ROWS)
int compute(int line) {
  int first = peel(line, parts) * partSteps;
  ivec4 best = ivec4(lowestKey), where = ivec4(first);
  FOR_RANGE(i, first, min(first + partSteps, steps)) {
    ivec4 keys = select(lanesBelow(axisLength, i), merits(x(line, i)), best);
    where = select(greaterThan(keys, best), ivec4(i), where);
    best = max(best, keys);
  }
  where = where * 4 + ivec4(0, 1, 2, 3);
  return earlierOf(earlierOf(ivec2(best.x, where.x), ivec2(best.y, where.y)),
                   earlierOf(ivec2(best.z, where.z), ivec2(best.w, where.w))).y;
}
#else
ivec4 compute(int line, int column) {
  int rowInStep = peel(line, stepRows);
  int first = peel(line, parts) * partSteps;
  ivec4 best = ivec4(lowestKey), where = ivec4(first);
  FOR_RANGE(i, first, min(first + partSteps, steps)) {
    ivec4 keys = merits(x((line * axisLength + i) * stepRows + rowInStep, column));
    where = select(greaterThan(keys, best), ivec4(i), where);
    best = max(best, keys);
  }
  return where;
}
#endif
