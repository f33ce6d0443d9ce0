// The frame of a stage that computes a list of slices from whole slices of its operands. A fragment
// keeps to one `place` within a slice: SLICE reads that place of any slice, and `computeSlice` gives
// it. A slice is `sliceSpan` rows BY_TEXELS, and otherwise as many elements.

Texel computeSlice(int slice, ivec2 place);

#if BY_TEXELS
#define SLICE(source, slice) source((slice) * sliceSpan + place.x, place.y)

Texel compute(int row, int column) {
  int rowInSlice = peel(row, sliceSpan);
  return computeSlice(row, ivec2(rowInSlice, column));
}
#else
#define SLICE(source, slice) Texel(source((slice) * sliceSpan + place.x))

Scalar compute(int index) {
  int indexInSlice = peel(index, sliceSpan);
  return computeSlice(index, ivec2(indexInSlice, 0)).x;
}
#endif
