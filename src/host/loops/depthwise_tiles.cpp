// This file is also built as a module of its own, with relaxed SIMD: see
// bindings/relaxed_tiles.cpp. That module has no stack and no data, and can call nothing.
#include "host/loops/depthwise_tiles.h"

#include <algorithm>

#include "host/loops/simd.h"

namespace texel::host {
namespace {

/// Computes a strip in tiles of `Pixels` windows by `Count` lanes or vectors. It takes `Taps` of a
/// row at a time, and loads each pixel under them once for all its windows.
template <typename Lanes, int Pixels, int Count, int Taps = 1>
[[gnu::noinline]] void sumTiles(const DepthwiseArrays& arrays, const Strip& strip) {
  constexpr int lanes = countOf<Lanes>;
  const auto [images, filter, output, channels, step, slidingTaps] = arrays;
  const auto [offset, count, taps] = strip;
  for (int pixel = 0; pixel < count; pixel += Pixels) {
    const int first = std::min(pixel, count - Pixels);
    for (int next = 0; next < channels; next += lanes * Count) {
      const int channel = std::min(next, channels - lanes * Count);
      const float* window = images + first * step + channel;
      Lanes sums[Pixels][Count] = {};
      for (auto tap = taps.begin(); tap != taps.end(); tap += Taps) {
        Lanes weights[Taps][Count];
        TEXEL_UNROLL
        for (int t = 0; t < Taps; ++t) {
          TEXEL_UNROLL
          for (int v = 0; v < Count; ++v) {
            weights[t][v] = load<Lanes>(filter + tap->filter + t * channels + channel + lanes * v);
          }
        }
        const float* in = window + tap->image;
        TEXEL_UNROLL
        for (int at = 0; at < Pixels + Taps - 1; ++at, in += step) {
          TEXEL_UNROLL
          for (int v = 0; v < Count; ++v) {
            const auto x = load<Lanes>(in + lanes * v);
            TEXEL_UNROLL
            for (int i = 0; i < Pixels; ++i) {
              if (at < i || at >= i + Taps) continue;
              sums[i][v] = multiplyAdd(x, weights[at - i][v], sums[i][v]);
            }
          }
        }
      }
      float* out = output + offset + first * channels + channel;
      TEXEL_UNROLL
      for (int i = 0; i < Pixels; ++i, out += channels) {
        TEXEL_UNROLL
        for (int v = 0; v < Count; ++v) store(out + lanes * v, sums[i][v]);
      }
    }
  }
}

}  // namespace

// In V8 on x86-64, sliding three taps is half again as fast as the tile of four by two. Sliding
// five gains a quarter, which the short rows of such layers lose again in tiles that overlap.
TEXEL_ENTRY void sumStrip(const DepthwiseArrays& arrays, const Strip& strip) {
  if (arrays.channels < 4) return sumTiles<float, 1, 1>(arrays, strip);
  if (strip.count >= 8 && arrays.slidingTaps == 3) return sumTiles<Floats, 8, 1, 3>(arrays, strip);
  if (strip.count >= 4 && arrays.channels >= 8) return sumTiles<Floats, 4, 2>(arrays, strip);
  if (arrays.channels >= 16) return sumTiles<Floats, 1, 4>(arrays, strip);
  sumTiles<Floats, 1, 1>(arrays, strip);
}

}  // namespace texel::host
