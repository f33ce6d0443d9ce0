#pragma once

#include "graph/operators.h"
#include "graph/primitives/flag.h"

namespace texel {

/// How the window of a convolution or a pool slides along one axis of an image. A tap is one place
/// in the window: a 3 by 3 filter over 8 by 8 pixels, with 'same' padding, has the slide
/// {8, 8, 3, 1, 1, 1} along each axis. For output `o`, tap `t` reads input
/// `o * stride + t * dilation - padding`; taps that fall outside the input are left out.
struct Slide {
  int input;   ///< The pixels along the axis.
  int output;  ///< The places at which the window stops.
  int taps;
  int stride = 1;
  int dilation = 1;
  int padding = 0;
};

/// A window that moves over images [batch, y.input, x.input, channels].
struct Window {
  int batch;
  Slide y;
  Slide x;
  int channels;

  [[nodiscard]] int outputPixels() const { return batch * y.output * x.output; }
};

/// Images, and a filter [y.taps, x.taps, channels, outputChannels].
struct Convolution {
  static constexpr auto name = "Convolution";
  Window window;
  int outputChannels;
};

/// Images, and a filter [y.taps, x.taps, channels].
struct Depthwise {
  static constexpr auto name = "Depthwise";
  Window window;
};

/// The maximum or the mean of the taps that fall inside the images. The maximum passes over NaN.
struct Pool {
  static constexpr auto name = "Pool";
  enum class Kind : std::int32_t { Max, Average };
  Window window;
  Kind kind;
};

}  // namespace texel
