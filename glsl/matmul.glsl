// A tile of a matrix product, or of one part of its sum. If SLICED, the result is [parts, batch,
// paddedRows, columns]. A step takes four terms of the sum, a turn UNROLL steps, and the TAIL is
// the terms that fill no step.

#if TRANSPOSE_B
#define B_ROW(j) bNear(bStarts[j], step, j % bGroup, n)
#define LOAD_B \
  Texel w0 = B_ROW(0); Texel w1 = B_ROW(1); Texel w2 = B_ROW(2); Texel w3 = B_ROW(3); \
  transposeTexels(w0, w1, w2, w3)
#else
#define B_ROW(j) bAt(bFirst.x + step * 4, n * 4 + j, bFirst.y + column)
#define LOAD_B LOAD_WEIGHTS(B_ROW)
#endif

#if TRANSPOSE_A
// Four texels of a, transposed, are the terms of four rows. A shorter tile picks its own.
#define A_ROW(j) aAt(aFirst.x + step * 4, n * 4 + j, aFirst.y + ((row + i) >> 2))
#define ADD_TO(sum) \
  if (i % 4 == 0) { t0 = A_ROW(0); t1 = A_ROW(1); t2 = A_ROW(2); t3 = A_ROW(3); } \
  int lane = (TILE >= 4 ? i : row + i) & 3; \
  Texel v = Texel(laneOf(t0, lane), laneOf(t1, lane), laneOf(t2, lane), laneOf(t3, lane)); \
  ADD_PRODUCTS(sum, v)
#define ADD_ROWS Texel t0 = w0; Texel t1 = w0; Texel t2 = w0; Texel t3 = w0; FOR_SUMS(ADD_TO)
#else
#define ADD_TO(sum) Texel v = aNear(aStarts[i], step, i % aGroup, n); ADD_PRODUCTS(sum, v)
#define ADD_ROWS aEnter(step + n); FOR_SUMS(ADD_TO)
#endif
#define FINISH(sum) tile[i] = sum

void compute(int firstRow, int column) {
#if SLICED
  int part = firstRow;
  int row = peelRow(part, paddedRows);
  int matrix = peelRow(part, batch);
#else
  const int part = 0, matrix = 0;
  int row = firstRow;
#endif
#if TRANSPOSE_A
  ivec2 aFirst = aMatrix(matrix);
#else
  ivec3 aStarts[TILE];
  FOR_TILE(aStarts[i] = aRow(matrix * rows + row + i / aGroup * aGroup));
#endif
#if TRANSPOSE_B
  ivec3 bStarts[4];
  FOR_LANES(bStarts[j] = bRow(matrix * columns + column * 4 + j / bGroup * bGroup));
#else
  ivec2 bFirst = bMatrix(matrix);
#endif
  SUMS(Texel(0));

#if UNROLL > 0
  int end = min((part + 1) * partTurns, turns);
  LOOP(turn, part * partTurns) {
    const int lanes = 4;
    int step = turn * UNROLL;
    FOR_STEPS(LOAD_B; ADD_ROWS);
    UNTIL(turn, end);
  }
#endif
#if HAS_TAIL
#define lanes TAIL
  if (part == 0 && lanes > 0) {
    const int n = 0;
    int step = turns;
    LOAD_B;
    ADD_ROWS;
  }
#endif
  FOR_SUMS(FINISH);
}
