// The frame of a stage that computes a list of slices from whole slices of its operands. A fragment
// keeps to one place within a slice: SLICE reads that place of any slice, and `computeSlice` gives
// it. A slice is `sliceSpan` rows BY_TEXELS, and otherwise as many elements.

Texel computeSlice(int slice);

#if BY_TEXELS
int rowInSlice = 0, columnInSlice = 0;
#define SLICE(source, slice) source((slice) * sliceSpan + rowInSlice, columnInSlice)

Texel compute(int row, int column) {
  rowInSlice = peel(row, sliceSpan);
  columnInSlice = column;
  return computeSlice(row);
}
#else
int indexInSlice = 0;
#define SLICE(source, slice) Texel(source((slice) * sliceSpan + indexInSlice))

Scalar compute(int index) {
  indexInSlice = peel(index, sliceSpan);
  return computeSlice(index).x;
}
#endif
