#include "host/loops/taps.h"

#include <algorithm>

namespace texel::host {

int wordsForTaps(const Window& window) {
  const int taps =
      std::min(window.y.taps, window.y.input) * std::min(window.x.taps, window.x.input);
  return taps * wordsIn<Tap>;
}

Strip firstStrip(const Window& window, Range pixels, Word* scratch) {
  const auto [batch, y, x, channels] = window;
  const int line = pixels.first / x.output;
  const int column = pixels.first % x.output;
  const int top = line % y.output * y.stride - y.padding;
  const int left = column * x.stride - x.padding;
  const int firstRow = line / y.output * y.input;
  Tap* taps = reinterpret_cast<Tap*>(scratch);
  std::size_t inside = 0;
  for (int tapY = 0, row = top; tapY < y.taps; ++tapY, row += y.dilation) {
    if (row < 0 || row >= y.input) continue;
    for (int tapX = 0, at = left; tapX < x.taps; ++tapX, at += x.dilation) {
      if (at < 0 || at >= x.input) continue;
      taps[inside++] = {((firstRow + row) * x.input + at) * channels,
                        (tapY * x.taps + tapX) * channels};
    }
  }
  const int lastLeft = x.input - 1 - (x.taps - 1) * x.dilation;  // Of a window that is all inside.
  const int count =
      left >= 0 && left <= lastLeft
          ? std::min({pixels.size(), x.output - column, (lastLeft - left) / x.stride + 1})
          : 1;
  return {pixels.first * channels, count, {taps, inside}};
}

}  // namespace texel::host
