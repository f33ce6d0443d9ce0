#include <algorithm>

#include "host/estimate.h"
#include "host/loops.h"
#include "host/loops/simd.h"
#include "host/loops/taps.h"

namespace texel::host {

void addTasks(const Spread& primitive, Operands& operands) {
  const Window& window = primitive.window;
  const int channels = window.channels;
  float* images = operands.output<float>();
  const Spread::Kind kind = primitive.kind;
  const float* terms = operands.input<float>(0);
  const Word* second = operands.inputs.size() > 1 ? operands.input(1) : nullptr;
  const int tapCount = window.y.taps * window.x.taps;
  const auto spread = [=](int offset, std::span<const Tap> taps) {
    for (const Tap& tap : taps) {
      float* out = &images[tap.image];
      const float* dy =
          terms + (kind == Spread::Kind::Patches ? offset * tapCount + tap.filter : offset);
      if (kind == Spread::Kind::Winners) {
        const int* winners = second + offset;
        const int pixel = tap.image / channels;
        TEXEL_VECTORIZE
        for (int c = 0; c < channels; ++c) {
          const float term = dy[c];
          out[c] += winners[c] == pixel ? term : 0;
        }
      } else if (kind == Spread::Kind::Weighted) {
        const auto* weights = reinterpret_cast<const float*>(second + tap.filter);
        TEXEL_VECTORIZE
        for (int c = 0; c < channels; ++c) out[c] += dy[c] * weights[c];
      } else {
        TEXEL_VECTORIZE
        for (int c = 0; c < channels; ++c) out[c] += dy[c];
      }
    }
  };
  operands.clear();
  // Windows overlap, but those of different images do not.
  const int pixels = window.y.output * window.x.output;
  operands.work.add(
      taskOf({window.batch, pixels, termsOf(window) * perSlowTap, wordsForTaps(window),
              [=, &window](int image, Range part, Word* scratch) {
                const int first = image * pixels;
                forEachWindow(window, {first + part.first, first + part.end}, scratch, spread);
              }}));
}

}  // namespace texel::host
