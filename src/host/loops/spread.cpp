#include <algorithm>

#include "host/estimate.h"
#include "host/loops.h"
#include "host/loops/simd.h"
#include "host/loops/taps.h"

namespace texel::host {
namespace {

struct Arrays {
  const float* terms;
  const Word* second;  ///< The filter, or the winners.
  float* images;
};

/// Adds `termOf(window, channel)` to the pixel that each window of a strip has under one tap.
void addTerms(float* out, int windows, int step, int channels, const auto& termOf) {
  if (channels < 4) {
    for (int c = 0; c < channels; ++c) {
      TEXEL_AS_WRITTEN
      for (int i = 0; i < windows; ++i) out[i * step + c] += termOf(i, c);
    }
    return;
  }
  for (int i = 0; i < windows; ++i) {
    TEXEL_VECTORIZE
    for (int c = 0; c < channels; ++c) out[i * step + c] += termOf(i, c);
  }
}

void spreadTap(const Spread& spread, const Arrays& arrays, const Strip& strip, Tap tap) {
  const Window& window = spread.window;
  const int channels = window.channels;
  const int stride = std::min(window.x.stride, window.x.input);
  const auto add = [&](const auto& termOf) {
    addTerms(arrays.images + tap.image, strip.count, stride * channels, channels, termOf);
  };
  const bool hasPatches = spread.kind == Spread::Kind::Patches;
  const int terms = hasPatches ? window.y.taps * window.x.taps : 1;
  const float* dy = arrays.terms + strip.offset * terms + (hasPatches ? tap.filter : 0);
  if (spread.kind == Spread::Kind::Winners) {
    const int* winners = arrays.second + strip.offset;
    add([=, pixel = tap.image / channels](int i, int c) {
      const float term = dy[i * channels + c];
      return winners[i * channels + c] == pixel + i * stride ? term : 0;
    });
  } else if (spread.kind == Spread::Kind::Weighted) {
    const auto* weights = reinterpret_cast<const float*>(arrays.second + tap.filter);
    add([=](int i, int c) { return dy[i * channels + c] * weights[c]; });
  } else {
    add([=](int i, int c) { return dy[i * terms * channels + c]; });
  }
}

}  // namespace

void addTasks(const Spread& primitive, Operands& operands) {
  const Window& window = primitive.window;
  const Arrays arrays{operands.input<float>(0),
                      operands.inputs.size() > 1 ? operands.input(1) : nullptr,
                      operands.output<float>()};
  // No two lines of the sweep may reach the same pixel: they are rows of windows, or whole images.
  const bool rowsOverlap = (window.y.taps - 1) * window.y.dilation >= window.y.stride;
  const int length = window.x.output * (rowsOverlap ? window.y.output : 1);
  const auto spread = [=, &primitive](int line, Range part, Word* scratch) {
    const Range pixels{line * length + part.first, line * length + part.end};
    forEachStrip(primitive.window, pixels, scratch, [&](const Strip& strip) {
      for (const Tap& tap : strip.taps) spreadTap(primitive, arrays, strip, tap);
    });
  };
  operands.clear();
  operands.work.add(taskOf({window.outputPixels() / length, length, termsOf(window) * perSlowTap,
                            wordsForTaps(window), spread}));
}

}  // namespace texel::host
