// The addressing of block storage; see Layout and Mapping in src/core/layout.h. A mapping has one
// function that finds a row, and one that gives the x, y and layer of a texel in that row.
//
// `rows` holds the texels in a row; the shift and the mask that part a row into its block and its
// layer; and the row with which the texture starts, if it is a strip (src/memory/strips.cpp). `lines`
// holds a shift and a mask that part a block into y and x, for a folded mapping, and a shift and a
// mask that part a position so, for a wrapped one.

ivec3 plainRow(int row, ivec4 rows, ivec4 lines) { return ivec3(0, row, 0); }
ivec3 plainTexel(ivec3 row, int column, ivec4 lines) { return ivec3(row.x + column, row.yz); }

ivec3 foldedRow(int row, ivec4 rows, ivec4 lines) {
  int block = (row - rows.w) >> rows.y;
  return ivec3((block & lines.y) * rows.x, block >> lines.x, row & rows.z);
}

ivec3 foldedTexel(ivec3 row, int column, ivec4 lines) { return plainTexel(row, column, lines); }

ivec3 wrappedRow(int row, ivec4 rows, ivec4 lines) {
  return ivec3((row >> rows.y) * rows.x, 0, row & rows.z);
}

ivec3 wrappedTexel(ivec3 row, int column, ivec4 lines) {
  int position = row.x + column;
  return ivec3(position & lines.w, row.y + (position >> lines.z), row.z);
}

// Any of the three, for a few more instructions.
ivec3 anyRow(int row, ivec4 rows, ivec4 lines) { return foldedRow(row, rows, lines); }
ivec3 anyTexel(ivec3 row, int column, ivec4 lines) { return wrappedTexel(row, column, lines); }
