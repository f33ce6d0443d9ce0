// Lays a sorted row out as a complete tree. Each texel is a node whose four pivots part its range
// in five, and the children of node n are 5n + 1 to 5n + 5.

Scalar pivot(int row, int index) {
  Scalar element = sorted(row * axisLength + index);
  return index < axisLength ? element : SCALAR_FROM_BITS(beyondBits);
}

Texel compute(int row, int node) {
  int width = 1;
  WHILE(node >= width) node -= width, width *= 5;
  ivec4 at = (node * 5 + ivec4(1, 2, 3, 4)) * (leaves / (width * 5)) - 1;
  return Texel(pivot(row, at.x), pivot(row, at.y), pivot(row, at.z), pivot(row, at.w));
}
