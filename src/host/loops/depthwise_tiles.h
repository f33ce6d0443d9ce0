// The inner loop of depthwise convolutions.
#pragma once

#include "host/loops/taps.h"

namespace texel::host {

/// What the strips of one convolution have in common.
struct DepthwiseArrays {
  const float* images;
  const float* filter;
  float* out;
  int channels;
  int step;  ///< From one window to the next, in the images.
  /// The taps in a row of the filter, if each window is the one before it moved by a tap; else 0.
  int slidingTaps;
};

void sumStrip(const DepthwiseArrays& arrays, const Strip& strip);

/// It may be replaced by a build for instructions that only some engines have.
inline auto* stripLoop = sumStrip;

}  // namespace texel::host
