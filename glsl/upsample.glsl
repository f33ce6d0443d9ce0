// A tile of one line of a bilinear resize that makes FACTOR pixels of each; see resize.glsl. The
// SPAN inputs that the tile lies between are fetched and blended down the image once for all of it.
// Pixel i lies PLACE halves of an output pixel past the first of them, which is LEAD pixels
// before the tile's own.

#define PLACE (2 * i + FIRST_PLACE)
#define LEFT (PLACE / (2 * FACTOR))
#define ACROSS (float(PLACE % (2 * FACTOR)) / float(2 * FACTOR))

void compute(int item, int column) {
  int first = peelRow(item, outputWidth) / FACTOR - LEAD;
  int y = peelRow(item, outputHeight);
  int image = 0;
  ivec2 corner = ivec2(0);
  vec2 fraction = vec2(0);
  locate(item, ivec2(0, y), image, corner, fraction);
#define INPUT(j, down) pixelAt(image, ivec2(max(first + j, 0), corner.y + down), column)
  vec4 inputs[SPAN];
  FOR_SPAN(inputs[j] = blend(INPUT(j, 0), INPUT(j, 1), fraction.y));
  // Only the first and the last pair can straddle an edge of the image.
#define IS_BETWEEN(j) ((j > 0 && j < SPAN - 2) || within(first + j, inputWidth - 1))
  FOR_TILE(tile[i] = blend(inputs[LEFT], inputs[LEFT + 1], IS_BETWEEN(LEFT) ? ACROSS : 0.0));
}
