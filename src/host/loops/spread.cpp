#include <algorithm>

#include "host/loops.h"
#include "host/loops/simd.h"
#include "host/loops/taps.h"

namespace texel::host {

void run(const Spread& primitive, const Operands& operands) {
  const Window& window = primitive.window;
  const int channels = window.channels;
  const std::span<float> images = operands.output<float>();
  std::ranges::fill(images, 0.0F);
  const Spread::Kind kind = primitive.kind;
  const float* terms = operands.input<float>(0).data();
  const int tapCount = window.y.taps * window.x.taps;
  forEachWindow(window, [=, &operands](int offset, std::span<const Tap> taps) {
    for (const Tap& tap : taps) {
      float* out = &images[tap.image];
      const float* dy =
          terms + (kind == Spread::Kind::Patches ? offset * tapCount + tap.filter : offset);
      if (kind == Spread::Kind::Winners) {
        const int* winners = &operands.input(1)[offset];
        const int pixel = tap.image / channels;
        TEXEL_VECTORIZE
        for (int c = 0; c < channels; ++c) {
          const float term = dy[c];
          out[c] += winners[c] == pixel ? term : 0;
        }
      } else if (kind == Spread::Kind::Weighted) {
        const float* weights = &operands.input<float>(1)[tap.filter];
        TEXEL_VECTORIZE
        for (int c = 0; c < channels; ++c) out[c] += dy[c] * weights[c];
      } else {
        TEXEL_VECTORIZE
        for (int c = 0; c < channels; ++c) out[c] += dy[c];
      }
    }
  });
}

}  // namespace texel::host
