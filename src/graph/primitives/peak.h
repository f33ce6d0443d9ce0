#pragma once

#include "graph/primitives/flag.h"
#include "graph/primitives/window.h"

namespace texel {

/// Which of several equal values counts as the greatest, in row-major order.
enum class Tie : std::int32_t { First, Last };

/// A max pool that can also say where each maximum, or peak, lies. It takes the greatest value
/// under each window, for each channel, and passes over NaN. `maxPoolWithArgmax`, `dilation2d` and
/// the gradient of a max pool are made of it.
struct Peak {
  static constexpr auto name = "Peak";
  enum class Result : std::int32_t {
    Value,
    Pixel,  ///< Its pixel, counted through the whole batch; -1 if there is none.
    Label,  ///< What the second input, int32 in the images' shape, has there; -1 if there is none.
  };
  Window window;
  Result result;
  Tie tie;
  /// The second input is a filter [y.taps, x.taps, channels], which is added to the values first.
  Flag addsFilter;
};

}  // namespace texel
