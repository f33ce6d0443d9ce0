#include <algorithm>

#include "host/loops.h"
#include "host/loops/operators.h"
#include "host/loops/simd.h"
#include "host/loops/taps.h"

namespace texel::host {
namespace {

template <typename Element, auto Combine, bool Divides>
void pool(const Window& window, const Operands& operands, Word identity) {
  const int channels = window.channels;
  const int step = std::min(window.x.stride, window.x.input) * channels;
  const Element* images = operands.input<Element>(0).data();
  forEachStrip(window, ceilDivide(blockSize, channels), [&](const Strip& strip) {
    const int size = strip.count * channels;
    Element* totals = &operands.output<Element>()[strip.offset];
    fillWords(identity, size, &operands.words[strip.offset]);
    for (const Tap& tap : strip.taps) {
      for (int i = 0; i < strip.count; ++i) {
        const Element* in = images + tap.image + i * step;
        Element* out = totals + i * channels;
        TEXEL_VECTORIZE
        for (int c = 0; c < channels; ++c) out[c] = Combine(out[c], in[c]);
      }
    }
    const auto count = static_cast<Element>(std::max<std::size_t>(strip.taps.size(), 1));
    for (int i = 0; Divides && i < size; ++i) totals[i] /= count;
    operands.finishUpTo(strip.offset + size);
  });
}

}  // namespace

void run(const Pool& primitive, const Operands& operands) {
  if (primitive.kind == Pool::Kind::Average) {
    return pool<float, op::Add<float>, true>(primitive.window, operands, 0);
  }
  const Word lowest = operands.dtype == DType::Bool ? 0 : toWord(-INFINITY, operands.dtype);
  withElementType(operands.dtype, [&]<typename Element>(Element) {
    pool<Element, [](Element maximum, Element x) { return maximum < x ? x : maximum; }, false>(
        primitive.window, operands, lowest);
  });
}

}  // namespace texel::host
