// Makes a texel from a stage that computes single elements. The loop keeps `compute` from being
// compiled four times.

Texel computeLanes(int row, int column) {
  int first = row * outputRowLength + column * 4;
  int count = min(outputRowLength - column * 4, outputSize - first);
  Texel lanes = Texel(0);
  for (int lane = 0; lane < 4; ++lane) {
    lanes = select(equal(ivec4(lane), ivec4(0, 1, 2, 3)), Texel(compute(first + lane)), lanes);
    UNTIL(lane, count);
  }
  return lanes;
}
