#include <algorithm>
#include <cmath>

#include "host/estimate.h"
#include "host/loops.h"
#include "host/loops/operators.h"
#include "host/loops/simd.h"
#include "host/loops/taps.h"

namespace texel::host {
namespace {

template <typename Element>
void keepGreater(const Element* values, const Word* labels, int count, Element* best,
                 Word* bestLabels) {
  TEXEL_VECTORIZE
  for (int c = 0; c < count; ++c) {
    const Element value = values[c];
    const Element old = best[c];
    const Word label = labels[c];
    // A mask, since the compiler would make a choice into a branch around the stores.
    const Word wins = -static_cast<Word>(value >= old) & ~(label >> 31);
    best[c] = std::bit_cast<Element>((std::bit_cast<Word>(value) & wins) |
                                     (std::bit_cast<Word>(old) & ~wins));
    bestLabels[c] = (label & wins) | (bestLabels[c] & ~wins);
  }
}

template <typename Element>
void findPeaks(const Peak& peak, Operands& operands) {
  const int channels = peak.window.channels;
  const DType dtype = operands.inputs[0].dtype();
  const Word lowest = dtype == DType::Bool ? 0 : toWord(-INFINITY, dtype);
  const Element* images = operands.input<Element>(0);
  const Word* second = operands.inputs.size() > 1 ? operands.input(1) : nullptr;
  Word* output = operands.output();
  const auto findPeak = [=, &peak](int offset, std::span<const Tap> taps, Word* scratch) {
    auto* best = reinterpret_cast<Element*>(scratch);
    Element* sums = best + channels;
    Word* pixels = scratch + 2 * channels;
    Word* out = output + offset;
    fillWords(lowest, channels, scratch);
    fillWords(-1, channels, out);
    // Of equal values the one met last stays, so the first wins if the walk goes backwards.
    for (std::size_t i = 0; i < taps.size(); ++i) {
      const Tap& tap = taps[peak.tie == Tie::Last ? i : taps.size() - 1 - i];
      const Element* values = images + tap.image;
      if (peak.addsFilter) {
        const auto* filter = reinterpret_cast<const Element*>(second + tap.filter);
        TEXEL_VECTORIZE
        for (int c = 0; c < channels; ++c) sums[c] = op::Add(values[c], filter[c]);
        values = sums;
      }
      const bool hasLabels = peak.result == Peak::Result::Label;
      if (!hasLabels) fillWords(tap.image / channels, channels, pixels);
      keepGreater(values, hasLabels ? second + tap.image : pixels, channels, best, out);
    }
    if (peak.result == Peak::Result::Value) copyWords(scratch, channels, out);
  };
  const Window& window = peak.window;
  operands.write({.units = window.outputPixels(),
                  .nanoseconds = termsOf(window) * perSlowTap,
                  .scratchWords = 3 * channels + wordsForTaps(window),
                  .run = [=, &window](Range pixels, Word* scratch) {
                    forEachWindow(window, pixels, scratch + 3 * channels,
                                  [&](int offset, auto taps) { findPeak(offset, taps, scratch); });
                  }});
}

}  // namespace

void addTasks(const Peak& primitive, Operands& operands) {
  withElementType(operands.inputs[0].dtype(),
                  [&]<typename Element>(Element) { findPeaks<Element>(primitive, operands); });
}

}  // namespace texel::host
