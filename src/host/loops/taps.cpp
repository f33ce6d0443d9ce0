#include "host/loops/taps.h"

#include <algorithm>
#include <vector>

namespace texel::host {

void forEachStrip(const Window& window, int longest,
                  const std::function<void(const Strip&)>& visit) {
  const auto [batch, y, x, channels] = window;
  std::vector<Tap> taps(static_cast<std::size_t>(std::min(y.taps, y.input)) *
                        std::min(x.taps, x.input));
  const int lastLeft = x.input - 1 - (x.taps - 1) * x.dilation;  // Of a window that is all inside.
  for (int line = 0; line < batch * y.output; ++line) {
    const int top = line % y.output * y.stride - y.padding;
    const int firstRow = line / y.output * y.input;
    for (int column = 0, count = 1; column < x.output; column += count) {
      const int left = column * x.stride - x.padding;
      std::size_t inside = 0;
      for (int tapY = 0, row = top; tapY < y.taps; ++tapY, row += y.dilation) {
        if (row < 0 || row >= y.input) continue;
        for (int tapX = 0, at = left; tapX < x.taps; ++tapX, at += x.dilation) {
          if (at < 0 || at >= x.input) continue;
          taps[inside++] = {((firstRow + row) * x.input + at) * channels,
                            (tapY * x.taps + tapX) * channels};
        }
      }
      count = longest > 1 && left >= 0 && left <= lastLeft
                  ? std::min({longest, x.output - column, (lastLeft - left) / x.stride + 1})
                  : 1;
      visit({(line * x.output + column) * channels, count, std::span(taps).first(inside)});
    }
  }
}

}  // namespace texel::host
