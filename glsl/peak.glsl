// The greatest value under a window, or where it is. `second` is the filter or the labels. Of equal
// values the one met last stays, so the first wins if the walk goes backwards.

#if FLOATS
#define Values vec4
#define LOWEST -INFINITY
#else
#define Values ivec4
#define LOWEST -2147483647 - 1
#endif

Texel compute(int row, int column) {
  int left = peelRow(row, outputWidth) * strideX - paddingX;
  int top = peelRow(row, outputHeight) * strideY - paddingY;
  Values best = Values(LOWEST);
  ivec4 winner = ivec4(-1);
  LOOP(j, 0) {
    int tapY = lastWins != 0 ? j : tapsY - 1 - j;
    int y = top + tapY * dilationY;
    LOOP(k, 0) {
      int tapX = lastWins != 0 ? k : tapsX - 1 - k;
      int x = left + tapX * dilationX;
      int pixel = (row * inputHeight + y) * inputWidth + x;
      Values value = imageTexel(imageRow(pixel), column);
#if ADDS_FILTER
      value += secondTexel(secondRow(tapY * tapsX + tapX), column);
#endif
#ifdef GIVES_LABEL
      ivec4 label = secondTexel(secondRow(pixel), column);
#else
      ivec4 label = ivec4(pixel);
#endif
      label = within(ivec2(y, x), ivec2(inputHeight, inputWidth)) ? label : ivec4(-1);
      bvec4 wins = greaterThanEqual(select(greaterThanEqual(value, best), label, ivec4(-1)), ivec4(0));
      best = select(wins, value, best);
      winner = select(wins, label, winner);
      UNTIL(k, tapsX);
    }
    UNTIL(j, tapsY);
  }
#ifdef GIVES_VALUE
  return best;
#else
  return winner;
#endif
}
