// The first step of Winograd's F(2x2, 3x3): each patch of 4 by 4 inputs, which gives 2 by 2 outputs,
// becomes 16 sums of four. The result is [16, paddedPatches, channels].

vec4 inputAt(int image, ivec2 at, int column) {
  vec4 value = images((image * inputHeight + at.y) * inputWidth + at.x, column);
  return within(at, ivec2(inputWidth, inputHeight)) ? value : vec4(0);
}

vec4 compute(int row, int column) {
  int image = peelRow(row, paddedPatches);
  ivec2 corner = ivec2(peelRow(image, patchesX) * 2 - paddingX, 0);
  corner.y = peelRow(image, patchesY) * 2 - paddingY;
  // Along each axis the sums are d0 - d2, d1 + d2, d2 - d1 and d1 - d3: two bits name each term.
  ivec2 place = ivec2(row & 3, row >> 2);
  ivec2 a = corner + ((ivec2(0x64) >> (2 * place)) & 3);
  ivec2 b = corner + ((ivec2(0xda) >> (2 * place)) & 3);
  vec2 signs = vec2(equal(place, ivec2(1))) * 2.0 - 1.0;
  vec4 upper = inputAt(image, a, column) + signs.x * inputAt(image, ivec2(b.x, a.y), column);
  vec4 lower = inputAt(image, ivec2(a.x, b.y), column) + signs.x * inputAt(image, b, column);
  return upper + signs.y * lower;
}
