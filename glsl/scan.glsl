// Running totals over lines of `axisLength` slices. If a line HAS_BLOCKS, `carried` holds the total
// of all that comes before each.

Texel computeSlice(int line, ivec2 place) {
  int own = peel(line, axisLength);
  int ownBlock = own / blockSteps;
#if HAS_BLOCKS
  Texel total = SLICE(carried, line * blocks + ownBlock);
#else
  Texel total = Texel(SCALAR_FROM_BITS(identityBits));
#endif
  int direction = 1 - 2 * reversed;
  int first = reversed == 0 ? ownBlock * blockSteps : min((ownBlock + 1) * blockSteps, axisLength) - 1;
  int terms = abs(own - first) + 1 - exclusive;
  FOR_RANGE(i, 0, terms) {
    total = COMBINE(total, SLICE(x, line * axisLength + first + i * direction));
  }
  return total;
}
