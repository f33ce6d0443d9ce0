// Walks a window over images, for a tile of consecutive output pixels. The file before this one
// says what to do on the way:
//   ENTER(row)               turns a row of the result into its pixel, and declares what the rest need
//   NOTHING                  what a sum starts as, and what a tap outside the image reads as
//   FOR_GROUPS               runs IN_GROUP for each `group`, a texel of channels, that `column` needs.
//                            As an argument, that would pass ANGLE's limit of 10,000 tokens.
//   BEGIN_TAP(tap)           done once for the whole tile
//   ADD_TAP(sum, v, inside)  takes input v into the sum of pixel i
//   FINISH(sum)              sets tile[i]

// The input row of an output pixel's image, and the y and x of its first tap.
ivec3 windowOrigin(int pixel) {
  int x = peelRow(pixel, outputWidth);
  int y = peelRow(pixel, outputHeight);
  return ivec3(pixel * inputHeight, y * strideY - paddingY, x * strideX - paddingX);
}

void compute(int firstPixel, int column) {
  ENTER(firstPixel);
  SUMS(NOTHING);
#if defined(SPAN_ACROSS_LINES) || defined(APART)
  ivec3 origins[TILE];
  FOR_TILE(origins[i] = windowOrigin(firstPixel + i));
#else
  ivec3 origin = windowOrigin(firstPixel);
#endif

  LOOP(tapY, 0) {
#if defined(SPAN_WITHIN_LINE)
    // The taps along a line are few and unrolled, and the inputs that the tile's windows span are
    // fetched once for all of them. The first lies PHASE rows past a multiple of `imageGroup`.
    // Only those before INSIDE_FROM, and from INSIDE_UNTIL on, can be outside the image.
    int y = origin.y + tapY * dilationY;
    if (within(y, inputHeight)) {
      int first = (origin.x + y) * inputWidth + origin.z - PHASE;
      ivec3 starts[SPAN];
      FOR_SPAN(starts[j] = imageRow(first + (PHASE + j) / imageGroup * imageGroup));
#define IS_INSIDE(j) ((j >= INSIDE_FROM && j < INSIDE_UNTIL) || within(origin.z + j, inputWidth))
#define ADD_TO(sum) const int j = i * STRIDE + tapX; ADD_TAP(sum, inputs[j], IS_INSIDE(j))
#define IN_GROUP \
      Texel inputs[SPAN]; \
      FOR_SPAN(inputs[j] = imageNear(starts[j], group, (PHASE + j) % imageGroup, 0)); \
      FOR_SPAN(inputs[j] = IS_INSIDE(j) ? inputs[j] : NOTHING); \
      FOR_TAPS(BEGIN_TAP(tapY * tapsX + tapX); FOR_SUMS(ADD_TO));
      FOR_GROUPS
    }

#elif defined(SPAN_ACROSS_LINES)
    // The output has the input's size, so even a tile that crosses lines spans consecutive inputs.
    // Which of them a window may use then differs from pixel to pixel.
    int first = firstPixel + (tapY * dilationY - paddingY) * inputWidth - paddingX;
    ivec3 starts[SPAN];
    FOR_SPAN(starts[j] = imageRow(first + j));
    int widths[TILE];
    FOR_TILE(widths[i] = within(origins[i].y + tapY * dilationY, inputHeight) ? inputWidth : 0);
#define ADD_TO(sum) \
    bool inside = within(origins[i].z + tapX, widths[i]); \
    Texel v = inside ? inputs[i + tapX] : NOTHING; \
    ADD_TAP(sum, v, inside)
#define IN_GROUP \
    Texel inputs[SPAN]; \
    FOR_SPAN(inputs[j] = imageTexel(starts[j], group)); \
    FOR_TAPS(BEGIN_TAP(tapY * tapsX + tapX); FOR_SUMS(ADD_TO));
    FOR_GROUPS

#elif defined(ROLLING)
    // The tile lies within one line. Moving on by `strideX` taps then gives each pixel the input
    // that its right neighbour just had, so all but one input are HELD for the next turn.
    int y = origin.y + tapY * dilationY;
    int width = within(y, inputHeight) ? inputWidth : 0;
    int line = (origin.x + y) * inputWidth;
#define ADVANCE(v) v = imageTexel(imageRow(line + x), group); v = within(x, width) ? v : NOTHING; x += strideX
#define TAKE(held) inputs[i] = held
#define PASS_ON(held) held = inputs[i + 1]
#define ADD_TO(sum) ADD_TAP(sum, inputs[i], within(x - (TILE - i) * strideX, width))
#define IN_GROUP \
    LOOP(phase, 0) { \
      HELD(NOTHING); \
      int x = origin.z + phase * dilationX; \
      FOR_HELD(ADVANCE); \
      LOOP(turn, 0) { \
        int tapX = phase + turn * phases; \
        Texel inputs[TILE]; \
        FOR_TILE(inputs[i] = NOTHING); \
        FOR_HELD(TAKE); \
        ADVANCE(inputs[TILE - 1]); \
        FOR_HELD(PASS_ON); \
        BEGIN_TAP(tapY * tapsX + tapX); \
        FOR_SUMS(ADD_TO); \
        if (tapX + phases >= tapsX) break; \
      } \
      UNTIL(phase, phases); \
    }
    FOR_GROUPS

#else
    // The tile's windows share nothing but their weights.
    LOOP(tapX, 0) {
      ivec2 tap = ivec2(tapY * dilationY, tapX * dilationX);
      bool inside[TILE];
      FOR_TILE(inside[i] = within(origins[i].yz + tap, ivec2(inputHeight, inputWidth)));
      ivec3 starts[TILE];
      FOR_TILE(starts[i] = imageRow((origins[i].x + origins[i].y + tap.x) * inputWidth + origins[i].z + tap.y));
#define ADD_TO(sum) \
      Texel v = imageTexel(starts[i], group); \
      v = inside[i] ? v : NOTHING; \
      ADD_TAP(sum, v, inside[i])
#define IN_GROUP BEGIN_TAP(tapY * tapsX + tapX); FOR_SUMS(ADD_TO);
      FOR_GROUPS
      UNTIL(tapX, tapsX);
    }
#endif
    UNTIL(tapY, tapsY);
  }
  FOR_SUMS(FINISH);
}
