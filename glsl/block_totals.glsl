// Combines each block of `blockSteps` slices, in lines of `axisLength`, as STEP_AT orders them.

Texel computeSlice(int line, ivec2 place) {
  int first = peel(line, blocks) * blockSteps;
  int last = min(first + blockSteps, axisLength);
  Texel total = Texel(SCALAR_FROM_BITS(identityBits));
  FOR_RANGE(i, first, last) total = COMBINE(total, SLICE(x, line * axisLength + STEP_AT(i)));
  return total;
}
