// Sums, for one pixel, a term from every window that has a tap on it. Along each axis those pairs
// of a window and a tap are evenly spaced, so only the first takes a division, and no other window
// is visited. `second` is the filter or the winners.

// The last window with a tap at `place`, which counts from the start of the padding, and that tap.
// If there is none, the window is negative or the tap is too high.
ivec2 firstCover(int place, int stride, int dilation, int taps, int count) {
#if DILATED
  int tap = dilation == 1 ? int(uint(place) % uint(stride)) : 0;
  int start = place - tap * dilation;
  WHILE(tap < taps && start >= 0 && uint(start) % uint(stride) != 0u) start -= dilation, tap++;
  return ivec2(start < 0 || place < 0 ? -1 : start / stride, tap);
#else
  int window = place < 0 ? -1 : min(int(uint(place) / uint(stride)), count - 1);
  return ivec2(window, place - window * stride);
#endif
}

vec4 termOf(int window, int tap, int pixel, int column) {
#ifdef PATCHES
  return terms(window * patchRows + tap * tapRows, column + tap * tapTexels);
#else
  vec4 dy = termsTexel(termsRow(window), column);
#if defined(PLAIN)
  return dy;
#elif defined(WEIGHTED)
  return dy * secondTexel(secondRow(tap), column);
#else
  return select(equal(secondTexel(secondRow(window), column), ivec4(pixel)), dy, vec4(0));
#endif
#endif
}

vec4 compute(int pixel, int column) {
  int image = pixel;
  ivec2 firstX = firstCover(peelRow(image, inputWidth) + paddingX, strideX, dilationX, tapsX, outputWidth);
  ivec2 firstY = firstCover(peelRow(image, inputHeight) + paddingY, strideY, dilationY, tapsY, outputHeight);
  vec4 total = vec4(0);
  // `y` and `x` are each a window and its tap.
  ivec2 y = firstY;
  WHILE(y[0] >= 0 && y[1] < tapsY) {
    int line = (image * outputHeight + y[0]) * outputWidth;
    ivec2 x = firstX;
    WHILE(x[0] >= 0 && x[1] < tapsX) {
      vec4 term = termOf(line + x[0], y[1] * tapsX + x[1], pixel, column);
#if DILATED
      term = y[0] < outputHeight && x[0] < outputWidth ? term : vec4(0);
#endif
      total += term;
      x += ivec2(-windowStepX, tapStepX);
    }
    y += ivec2(-windowStepY, tapStepY);
  }
  return total;
}
