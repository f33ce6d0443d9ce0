// Slides that are derived from others.
#pragma once

#include "graph/primitives/window.h"

namespace texel {

/// Leaves an axis as it is.
constexpr Slide stillSlide(int extent) { return {extent, extent, 1}; }

/// A slide with only `count` of its taps, from `first`.
constexpr Slide withTaps(Slide slide, int first, int count) {
  slide.taps = count;
  slide.padding -= first * slide.dilation;
  return slide;
}

/// The coordinates from the first tap of the first window to the last tap of the last.
constexpr int reachOf(const Slide& slide) {
  return (slide.output - 1) * slide.stride + (slide.taps - 1) * slide.dilation + 1;
}

/// Whether the windows cut an axis into pieces, with nothing left over or read twice.
constexpr bool cutsAxis(const Slide& slide) {
  return slide.stride == slide.taps && slide.dilation == 1 && slide.padding == 0 &&
         slide.output * slide.taps == slide.input;
}

}  // namespace texel
