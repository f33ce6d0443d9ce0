// A tile of a filter's gradient, or of one part of its sum over windows. The result is [parts,
// taps, tapRows, output channels]. `source` is the images or the winners. LANES consecutive rows
// belong to one tap and one texel of the images, so they share a fetch.

// Where a row's tap lies from the corner of an unpadded window, as x and y, and its texel there.
ivec3 locateTap(int row) {
  int channel = peelRow(row, tapRows);
  int tapX = peelRow(row, tapsX);
  return ivec3(tapX * dilationX - paddingX, row * dilationY - paddingY, channel >> 2);
}

#if defined(DENSE)
#define FETCH(pixel, texel) sourceTexel(sourceRow(pixel), texel)
// A tile shorter than LANES starts at any lane.
#define FACTOR(v, i) (TILE >= LANES ? v[i % LANES] : laneOf(v, (firstRow + i) & (LANES - 1)))
#elif defined(DEPTHWISE)
#define FETCH(pixel, texel) sourceTexel(sourceRow(pixel), column)
#define FACTOR(v, i) v
#endif

void compute(int firstRow, int column) {
  int part = firstRow / partRows;
  firstRow -= part * partRows;
  ivec3 taps[TILE];
  FOR_TILE(taps[i] = locateTap(firstRow + i / LANES * LANES));
  int offsets[TILE];
  FOR_TILE(offsets[i] = taps[i].y * inputWidth + taps[i].x);
  SUMS(vec4(0));

  int first = part * partWindows;
  int last = min(first + partWindows, windows);
  int image = first;
  ivec2 corner = ivec2(peel(image, outputWidth) * strideX, 0);
  corner.y = peel(image, outputHeight) * strideY;
  LOOP(window, first) {
    int pixel = (image * inputHeight + corner.y) * inputWidth + corner.x;
    vec4 gradient = dyTexel(dyRow(window), column);
#if PADDED
#define INSIDE(i, value) (within(corner + taps[i].xy, ivec2(inputWidth, inputHeight)) ? value : vec4(0))
#else
#define INSIDE(i, value) value
#endif
#ifdef WINNERS
    ivec4 winners = sourceTexel(sourceRow(window), column);
#define ADD_TO(sum) sum += select(equal(winners, ivec4(pixel + offsets[i])), INSIDE(i, gradient), vec4(0))
#else
    // Both factors are cleared in the padding, since either may be infinite.
    vec4 inputs = vec4(0), used = vec4(0);
#define ADD_TO(sum) \
    if (i % LANES == 0) { \
      inputs = FETCH(pixel + offsets[i], taps[i].z); \
      inputs = INSIDE(i, inputs); \
      used = INSIDE(i, gradient); \
    } \
    sum += used * FACTOR(inputs, i)
#endif
    FOR_SUMS(ADD_TO);

    corner.x += strideX;
    corner = corner.x == outputWidth * strideX ? ivec2(0, corner.y + strideY) : corner;
    bool endsImage = corner.y == outputHeight * strideY;
    corner.y = endsImage ? 0 : corner.y;
    image += int(endsImage);
    UNTIL(window, last);
  }
#define FINISH(sum) tile[i] = sum
  FOR_SUMS(FINISH);
}
