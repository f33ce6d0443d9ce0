#include <algorithm>

#include "host/loops.h"
#include "host/loops/operators.h"
#include "host/loops/simd.h"

namespace texel::host {
namespace {

/// A sum along a row is this many sums side by side, so that no addition waits for the one before.
constexpr int strands = 16;

/// Floats are combined as doubles, so that a long sum loses nothing that float32 can show.
template <typename Element, typename Total, auto Combine>
void reduce(const Reduce& primitive, const Operands& operands) {
  const auto [op, outer, length, inner] = primitive;
  const int size = length * inner;
  const int width = inner == 1 && length >= strands ? strands : inner;
  const Element* in = operands.input<Element>(0).data();
  Element* out = operands.output<Element>().data();
  std::vector<Total> totals(width);
  for (int slice = 0; slice < outer; ++slice, in += size, out += inner) {
    TEXEL_AS_WRITTEN
    for (int i = 0; i < width; ++i) totals[i] = in[i];
    for (int first = width; first < size; first += width) {
      const int count = std::min(width, size - first);
      TEXEL_VECTORIZE
      for (int i = 0; i < count; ++i) totals[i] = Combine(totals[i], Total{in[first + i]});
    }
    TEXEL_AS_WRITTEN
    for (int i = inner; i < width; ++i) totals[0] = Combine(totals[0], totals[i]);
    TEXEL_AS_WRITTEN
    for (int i = 0; i < inner; ++i) out[i] = static_cast<Element>(totals[i]);
  }
}

}  // namespace

void run(const Reduce& primitive, const Operands& operands) {
  withElementType(operands.dtype, [&]<typename Element>(Element) {
    using Wide = std::conditional_t<std::integral<Element>, Element, double>;
    switch (primitive.op) {
      case Operator::Add:
        return reduce<Element, Wide, op::Add<Wide>>(primitive, operands);
      case Operator::Multiply:
        return reduce<Element, Wide, op::Multiply<Wide>>(primitive, operands);
      case Operator::Maximum:
        return reduce<Element, Element, op::Maximum<Element, Element>>(primitive, operands);
      default:
        return reduce<Element, Element, op::Minimum<Element, Element>>(primitive, operands);
    }
  });
}

}  // namespace texel::host
