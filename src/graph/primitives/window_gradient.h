// The two ways back through a window. `window` is always that of the forward operation, and `dy`
// is the gradient of that operation's result.
#pragma once

#include "graph/primitives/window.h"

namespace texel {

/// A pool or a depthwise convolution run backwards, which is its gradient for the images. Forwards,
/// a window gathers its pixels into one value; here each window spreads a term back over its
/// pixels, and each pixel sums what it gets. `Kind` says what the terms are.
struct Spread {
  static constexpr auto name = "Spread";
  enum class Kind : std::int32_t {
    Patches,   ///< The terms themselves, [batch, y.output, x.output, y.taps, x.taps, channels].
    Plain,     ///< dy.
    Weighted,  ///< dy, times a filter [y.taps, x.taps, channels].
    Winners,   ///< dy, all of which goes to the pixel that a second input of its shape names.
  };
  Window window;
  Kind kind;
};

/// Gives each tap the sum of a term from every window in which it falls inside the images. The
/// second input is dy.
struct FilterGradient {
  static constexpr auto name = "FilterGradient";
  enum class Kind : std::int32_t {
    /// Images with one, two or a multiple of four channels give [taps, channels, outputChannels].
    Dense,
    /// Images give [taps, channels].
    Depthwise,
    /// Pixel numbers in dy's shape give [taps, channels]: dy counts for the tap on that pixel.
    Winners,
  };
  Window window;
  int outputChannels;
  Kind kind;
};

}  // namespace texel
