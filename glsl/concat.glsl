// Joins PARTS matrices side by side. Part n ends at `endn`, counted in rows, texels or elements of
// a line that is `width` long.

#if defined(BY_ROWS)
#define READ(x, start, end) x(line * (end - start) + place - start, column)
Texel compute(int row, int column) {
  int line = row;
  int place = peelRow(line, width);
#elif defined(BY_TEXELS)
#define READ(x, start, end) x(row, place - start)
Texel compute(int row, int place) {
#else
#define READ(x, start, end) x(line * (end - start) + place - start)
Scalar compute(int index) {
  int line = index;
  int place = peelRow(line, width);
#endif
#if PARTS > 7
  if (place >= end6) return READ(x7, end6, end7);
#endif
#if PARTS > 6
  if (place >= end5) return READ(x6, end5, end6);
#endif
#if PARTS > 5
  if (place >= end4) return READ(x5, end4, end5);
#endif
#if PARTS > 4
  if (place >= end3) return READ(x4, end3, end4);
#endif
#if PARTS > 3
  if (place >= end2) return READ(x3, end2, end3);
#endif
#if PARTS > 2
  if (place >= end1) return READ(x2, end1, end2);
#endif
  if (place >= end0) return READ(x1, end0, end1);
  return READ(x0, 0, end0);
}
