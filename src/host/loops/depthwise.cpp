#include <algorithm>

#include "host/estimate.h"
#include "host/loops.h"
#include "host/loops/simd.h"
#include "host/loops/taps.h"

namespace texel::host {
namespace {

struct Arrays {
  const float* images;
  const float* filter;
  float* out;
  int channels;
  int step;  ///< From one window to the next, in the images.
};

/// Computes `Pixels` windows of a strip from `first` on, `Count` lanes or vectors at a time.
template <typename Lanes, int Pixels, int Count>
[[gnu::noinline]] void sumTaps(const Arrays& arrays, const Strip& strip, int first) {
  constexpr int lanes = countOf<Lanes>;
  const auto [images, filter, output, channels, step] = arrays;
  const std::span<const Tap> taps = strip.taps;
  for (int next = 0; next < channels; next += lanes * Count) {
    const int channel = std::min(next, channels - lanes * Count);
    const float* window = images + first * step + channel;
    Lanes sums[Pixels][Count] = {};
    for (const Tap& tap : taps) {
      const float* in = window + tap.image;
      const float* weights = filter + channel + tap.filter;
      TEXEL_UNROLL
      for (int i = 0; i < Pixels; ++i, in += step) {
        TEXEL_UNROLL
        for (int v = 0; v < Count; ++v) {
          sums[i][v] += load<Lanes>(in + lanes * v) * load<Lanes>(weights + lanes * v);
        }
      }
    }
    float* out = output + strip.offset + first * channels + channel;
    TEXEL_UNROLL
    for (int i = 0; i < Pixels; ++i, out += channels) {
      TEXEL_UNROLL
      for (int v = 0; v < Count; ++v) store(out + lanes * v, sums[i][v]);
    }
  }
}

}  // namespace

void addTasks(const Depthwise& primitive, Operands& operands) {
  const Window& window = primitive.window;
  const int channels = window.channels;
  const Arrays arrays{operands.input<float>(0), operands.input<float>(1), operands.output<float>(),
                      channels, std::min(window.x.stride, window.x.input) * channels};
  const auto sumOne = channels >= 16  ? sumTaps<Floats, 1, 4>
                      : channels >= 4 ? sumTaps<Floats, 1, 1>
                                      : sumTaps<float, 1, 1>;
  const auto sumStrips = [=, &window](Range pixels, Word* scratch) {
    forEachStrip(window, pixels, scratch, [&](const Strip& strip) {
      if (channels < 8 || strip.count < 4) {
        for (int first = 0; first < strip.count; ++first) sumOne(arrays, strip, first);
        return;
      }
      for (int first = 0; first < strip.count; first += 4) {
        sumTaps<Floats, 4, 2>(arrays, strip, std::min(first, strip.count - 4));
      }
    });
  };
  operands.write({.units = window.outputPixels(),
                  .nanoseconds = termsOf(window) * perTap,
                  .grain = roundUp(grainOf(termsOf(window) * perTap), 4),
                  .scratchWords = wordsForTaps(window),
                  .run = sumStrips});
}

}  // namespace texel::host
