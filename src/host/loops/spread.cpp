#include <algorithm>

#include "host/loops.h"
#include "host/loops/taps.h"

namespace texel::host {

void run(const Spread& primitive, const Operands& operands) {
  const Window& window = primitive.window;
  const int channels = window.channels;
  const std::span<float> images = operands.output<float>();
  std::ranges::fill(images, 0.0F);
  forEachWindow(window, [&](int offset, std::span<const Tap> taps) {
    const float* dy = &operands.input<float>(0)[offset];
    for (const Tap& tap : taps) {
      float* out = &images[tap.image];
      if (primitive.kind == Spread::Kind::Winners) {
        const int* winners = &operands.input(1)[offset];
        for (int c = 0; c < channels; ++c) {
          if (winners[c] * channels == tap.image) out[c] += dy[c];
        }
      } else if (primitive.kind == Spread::Kind::Patches) {
        const int first = offset * window.y.taps * window.x.taps + tap.filter;
        const float* patch = &operands.input<float>(0)[first];
        for (int c = 0; c < channels; ++c) out[c] += patch[c];
      } else if (primitive.kind == Spread::Kind::Weighted) {
        const float* weights = &operands.input<float>(1)[tap.filter];
        for (int c = 0; c < channels; ++c) out[c] += dy[c] * weights[c];
      } else {
        for (int c = 0; c < channels; ++c) out[c] += dy[c];
      }
    }
  });
}

}  // namespace texel::host
