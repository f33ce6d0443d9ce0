// From each line of `axisLength` slices, takes `picks` slices. Each `batchLines` lines share their
// indices. ALONG_ROWS, a slice is one element and a line is a row of x.

Texel computeSlice(int line, ivec2 place) {
  int pick = peel(line, picks);
  int index = indices(line / batchLines * picks + pick);
  bool isInside = within(index, axisLength);
  index = isInside ? index : 0;
#if ALONG_ROWS
  Texel picked = Texel(laneOf(x(line, index >> 2), index & 3));
#else
  Texel picked = SLICE(x, line * axisLength + index);
#endif
  return isInside ? picked : Texel(0);
}
