#include <algorithm>
#include <cmath>

#include "host/loops.h"
#include "host/loops/operators.h"
#include "host/loops/taps.h"

namespace texel::host {
namespace {

template <typename Element>
void findPeaks(const Peak& peak, const Operands& operands) {
  const int channels = peak.window.channels;
  const auto lowest = std::bit_cast<Element>(toWord(-INFINITY, operands.inputs[0].dtype()));
  const bool isBool = operands.inputs[0].dtype() == DType::Bool;
  std::vector<Element> best(channels);
  forEachWindow(peak.window, [&](int offset, std::span<const Tap> taps) {
    const std::span<Word> out = operands.output().subspan(offset, channels);
    std::ranges::fill(best, isBool ? 0 : lowest);
    std::ranges::fill(out, -1);
    // Of equal values the one met last stays, so the first wins if the walk goes backwards.
    for (std::size_t i = 0; i < taps.size(); ++i) {
      const Tap& tap = taps[peak.tie == Tie::Last ? i : taps.size() - 1 - i];
      const int pixel = tap.image / channels;
      for (int c = 0; c < channels; ++c) {
        Element value = operands.input<Element>(0)[tap.image + c];
        if (peak.addsFilter) value = op::Add(value, operands.input<Element>(1)[tap.filter + c]);
        const Word label =
            peak.result == Peak::Result::Label ? operands.input(1)[tap.image + c] : pixel;
        const bool wins = value >= best[c] && label >= 0;
        best[c] = wins ? value : best[c];
        out[c] = wins ? label : out[c];
      }
    }
    if (peak.result == Peak::Result::Value) {
      std::ranges::copy(best, &operands.output<Element>()[offset]);
    }
  });
}

}  // namespace

void run(const Peak& primitive, const Operands& operands) {
  withElementType(operands.inputs[0].dtype(),
                  [&]<typename Element>(Element) { findPeaks<Element>(primitive, operands); });
}

}  // namespace texel::host
