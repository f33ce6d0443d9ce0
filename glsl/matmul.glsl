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
#define PAIRS_STEPS 0
#else
#define ADD_TO(sum) Texel v = aNear(aStarts[i], step, i % aGroup, n); ADD_PRODUCTS(sum, v)
#define ADD_ROWS aEnter(step + n); FOR_SUMS(ADD_TO)
#define PAIRS_STEPS (TILE == 8 && UNROLL > 1 && !aIsComputed)
#endif

// A row of a tall tile takes two steps together, and so need not keep its address for the second.
// That saves 16 registers on Apple's M1 and 32 on a Radeon. Computed rows enter one column at a time.
#if PAIRS_STEPS
#define ADD_TWICE(sum) \
  { const int n = early; Texel w0 = e0; Texel w1 = e1; Texel w2 = e2; Texel w3 = e3; ADD_TO(sum); } \
  ADD_TO(sum)
#define PAIR(first) { \
  const int early = first; \
  Texel e0 = Texel(0), e1 = e0, e2 = e0, e3 = e0; \
  { const int n = early; LOAD_B; e0 = w0; e1 = w1; e2 = w2; e3 = w3; } \
  const int n = early + 1; \
  LOAD_B; \
  FOR_SUMS(ADD_TWICE); }
#if UNROLL > 2
#define TURN PAIR(0) PAIR(2)
#else
#define TURN PAIR(0)
#endif
#else
#define TURN FOR_STEPS(LOAD_B; ADD_ROWS)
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
    TURN;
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
