// Collects, along one axis, the gradients of the outputs that an input had a weight in, or one of
// `parts` parts of them. Each step along the axis is `stepRows` rows.

vec4 compute(int row, int column) {
  int rowInStep = peel(row, stepRows);
  int part = peel(row, parts);
  int pixel = peel(row, inputs);

  // The first output at most `reach` before this input, and the first at or past the next input.
  ivec2 unused = ivec2(0);
  ivec2 offsets = ivec2(-reach, unit) + (stride - 1 - start);
  ivec2 range = floorRatio(ivec2(pixel), ivec2(unit), offsets, ivec2(stride), unused);
  int first = max(range.x, 0) + part * partSteps;
  int last = min(first + partSteps, min(range.y, outputs));

  // Outputs that lie beyond the first or the last input are all its own.
  int lowest = pixel == 0 ? 0 : -unit;
  int highest = pixel == inputs - 1 ? 0 : unit;
  vec4 sum = vec4(0);
  FOR_RANGE(o, first, last) {
    vec4 term = dy((row * outputs + o) * stepRows + rowInStep, column);
#if BILINEAR
    int away = clamp(o * stride + start - pixel * unit, lowest, highest);
    term *= refinedQuotient(vec4(unit - abs(away)), vec4(unit)).x;
#endif
    sum += term;
  }
  return sum;
}
