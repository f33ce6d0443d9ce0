#pragma once

#include <functional>
#include <span>

#include "graph/primitives/window.h"

namespace texel::host {

/// A tap that falls inside the images, as the offsets of channel 0 in the images and in a filter
/// [y.taps, x.taps, channels].
struct Tap {
  int image;
  int filter;
};

/// Windows that follow one another along an image row, and have the same taps inside the images.
struct Strip {
  int offset;  ///< Of the first window's channel 0 in the output.
  int count;
  std::span<const Tap> taps;  ///< Those of the first window.
};

/// Visits all windows in order, in strips of at most `longest`.
void forEachStrip(const Window& window, int longest,
                  const std::function<void(const Strip&)>& visit);

/// Calls visit(offset, taps) for each output pixel, with the offset of its channel 0.
void forEachWindow(const Window& window, const auto& visit) {
  forEachStrip(window, 1, [&](const Strip& strip) { visit(strip.offset, strip.taps); });
}

}  // namespace texel::host
