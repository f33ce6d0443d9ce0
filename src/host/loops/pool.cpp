#include <algorithm>
#include <cmath>

#include "host/estimate.h"
#include "host/loops.h"
#include "host/loops/simd.h"
#include "host/loops/taps.h"

namespace texel::host {
namespace {

/// Takes one element at a time, or a vector of them.
template <typename Lanes, Pool::Kind Kind>
void pool(const Window& window, Operands& operands, Lanes identity) {
  constexpr int lanes = countOf<Lanes>;
  const int channels = window.channels;
  const int step = std::min(window.x.stride, window.x.input) * channels;
  const Word* images = operands.input(0);
  const auto poolStrip = [=, output = operands.output()](const Strip& strip) {
    const auto [offset, count, taps] = strip;
    Word* out = output + offset;
    for (int i = 0; i < count; ++i, out += channels) {
      for (int next = 0; next < channels; next += lanes) {
        const int channel = std::min(next, channels - lanes);
        Lanes total = identity;
        TEXEL_AS_WRITTEN
        for (const Tap& tap : taps) {
          const auto x = load<Lanes>(images + i * step + channel + tap.image);
          total = Kind == Pool::Kind::Average ? total + x : (total < x ? x : total);
        }
        if constexpr (Kind == Pool::Kind::Average) {
          total /= static_cast<float>(std::max<std::size_t>(taps.size(), 1));
        }
        store(out + channel, total);
      }
    }
  };
  operands.write({.units = window.outputPixels(),
                  .nanoseconds = termsOf(window) * perTap,
                  .scratchWords = wordsForTaps(window),
                  .run = [=, &window](Range pixels, Word* scratch) {
                    forEachStrip(window, pixels, scratch, poolStrip);
                  }});
}

template <Pool::Kind Kind>
void poolFloats(const Window& window, Operands& operands, float identity) {
  if (window.channels < 4) return pool<float, Kind>(window, operands, identity);
  pool<Floats, Kind>(window, operands, Floats{} + identity);
}

}  // namespace

void addTasks(const Pool& primitive, Operands& operands) {
  using enum Pool::Kind;
  if (primitive.kind == Average) return poolFloats<Average>(primitive.window, operands, 0);
  if (operands.dtype == DType::Float32) {
    return poolFloats<Max>(primitive.window, operands, -INFINITY);
  }
  pool<Word, Max>(primitive.window, operands, operands.dtype == DType::Bool ? 0 : INT32_MIN);
}

}  // namespace texel::host
