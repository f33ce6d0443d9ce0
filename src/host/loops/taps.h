#pragma once

#include <span>

#include "graph/primitives/window.h"
#include "host/work.h"

namespace texel::host {

/// A tap that falls inside the images, as the offsets of channel 0 in the images and in a filter
/// [y.taps, x.taps, channels].
struct Tap {
  int image;
  int filter;
};

/// Windows that follow one another along an image row, and have the same taps inside the images.
struct Strip {
  int offset = 0;  ///< Of the first window's channel 0 in the output.
  int count = 0;
  std::span<const Tap> taps;  ///< Those of the first window.
};

/// The scratch that a strip's taps take.
int wordsForTaps(const Window& window);

/// The longest strip with which some output pixels start.
Strip firstStrip(const Window& window, Range pixels, Word* scratch);

void forEachStrip(const Window& window, Range pixels, Word* scratch, const auto& visit) {
  while (pixels.size() > 0) {
    const Strip strip = firstStrip(window, pixels, scratch);
    visit(strip);
    pixels.first += strip.count;
  }
}

/// Calls visit(offset, taps) for each output pixel, with the offset of its channel 0.
void forEachWindow(const Window& window, Range pixels, Word* scratch, const auto& visit) {
  for (int pixel = pixels.first; pixel < pixels.end; ++pixel) {
    const Strip strip = firstStrip(window, {pixel, pixel + 1}, scratch);
    visit(strip.offset, strip.taps);
  }
}

/// The channels of all taps of one window.
inline double termsOf(const Window& window) {
  return 1.0 * window.y.taps * window.x.taps * window.channels;
}

}  // namespace texel::host
