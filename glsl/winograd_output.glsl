// The last step of Winograd's F(2x2, 3x3): an output is a sum of nine of its patch's 16 products.

// The transforms subtract, which makes NaN of an infinity, and may overflow. Such an output is
// worked out again by its definition. The channels fill their texels.
vec4 byDefinition(int image, ivec2 corner, int column) {
  const int lanes = 4;
  vec4 sum = vec4(0);
  for (int tap = 0; tap < 9; ++tap) {
    ivec2 at = corner + ivec2(tap - tap / 3 * 3, tap / 3);
    int pixel = (image * inputHeight + at.y) * inputWidth + at.x;
    LOOP(group, 0) {
      vec4 values = images(pixel, group);
      values = within(at, ivec2(inputWidth, inputHeight)) ? values : vec4(0);
#define WEIGHT_ROW(j) weightsAt(tap * channels + group * 4, j, column)
      LOAD_WEIGHTS(WEIGHT_ROW);
      ADD_PRODUCTS(sum, values);
      UNTIL(group, channels >> 2);
    }
  }
  return sum;
}

// Along each axis, the first output is m0 + m1 + m2, and the second m1 - m2 - m3.
vec4 sumAlongX(int first, float turned, int column) {
  vec4 rest = products(first + paddedPatches, column) + products(first + 2 * paddedPatches, column);
  return products(first, column) + turned * rest;
}

vec4 compute(int image, int column) {
  ivec2 pixel = ivec2(peelRow(image, outputWidth), 0);
  pixel.y = peelRow(image, outputHeight);
  ivec2 odd = pixel & 1;
  vec2 signs = vec2(1 - 2 * odd);
  int first = (odd.y * 4 + odd.x) * paddedPatches + (image * patchesY + (pixel.y >> 1)) * patchesX + (pixel.x >> 1);
  vec4 rest = sumAlongX(first + 4 * paddedPatches, signs.x, column) +
              sumAlongX(first + 8 * paddedPatches, signs.x, column);
  vec4 sum = sumAlongX(first, signs.x, column) + signs.y * rest;
  // Rows and lanes past the end hold garbage, which need not be finite.
  bool isInDoubt = !all(isFinite(select(lanesBelow(columns, column), sum, vec4(0)))) && image < batch;
  if (isInDoubt) sum = byDefinition(image, pixel - ivec2(paddingX, paddingY), column);
  return sum;
}
