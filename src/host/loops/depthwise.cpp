#include <algorithm>

#include "host/estimate.h"
#include "host/loops.h"
#include "host/loops/depthwise_tiles.h"
#include "host/loops/panels.h"

namespace texel::host {

void addTasks(const Depthwise& primitive, Operands& operands) {
  const Window& window = primitive.window;
  const Slide& x = window.x;
  const DepthwiseArrays arrays{.images = operands.input<float>(0),
                               .filter = weightsOf(operands.inputs[1], operands.work),
                               .out = operands.output<float>(),
                               .channels = window.channels,
                               .step = std::min(x.stride, x.input) * window.channels,
                               .slidingTaps = x.stride == x.dilation ? x.taps : 0};
  const double nanoseconds = termsOf(window) * perTap;
  // A piece is whole rows where that is not too long, since each cut leaves a tile part empty.
  const int row = std::min({x.output, 128, 16 * grainOf(nanoseconds)});
  const int grain = std::min(grainOf(nanoseconds), ceilDivide(blockSize, window.channels));
  operands.write({.units = window.outputPixels(),
                  .nanoseconds = nanoseconds,
                  .grain = roundUp(grain, row),
                  .scratchWords = wordsForTaps(window),
                  .run = [=, &window](Range pixels, Word* scratch) {
                    forEachStrip(window, pixels, scratch,
                                 [&](const Strip& strip) { stripLoop(arrays, strip); });
                  }});
}

}  // namespace texel::host
