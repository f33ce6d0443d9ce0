#include "graph/reduction.h"
#include "host/loops.h"
#include "host/loops/operators.h"

namespace texel::host {
namespace {

/// Floats are combined as doubles, so that rounding does not build up along the axis.
template <typename Element, typename Total, auto Combine>
void scan(const Scan& primitive, const Operands& operands) {
  const auto [op, outer, length, inner, isExclusive, isReversed] = primitive;
  const Total identity =
      std::bit_cast<Element>(toWord(identityOf(op, operands.dtype), operands.dtype));
  const std::span<const Element> in = operands.input<Element>(0);
  const std::span<Element> out = operands.output<Element>();
  std::vector<Total> totals(inner);
  for (int line = 0; line < outer; ++line) {
    std::ranges::fill(totals, identity);
    for (int step = 0; step < length; ++step) {
      int at = (line * length + (isReversed ? length - 1 - step : step)) * inner;
      for (Total& total : totals) {
        const Total before = total;
        total = Combine(total, Total{in[at]});
        out[at++] = static_cast<Element>(isExclusive ? before : total);
      }
    }
  }
}

}  // namespace

void run(const Scan& primitive, const Operands& operands) {
  withElementType(operands.dtype, [&]<typename Element>(Element) {
    using Wide = std::conditional_t<std::integral<Element>, Element, double>;
    switch (primitive.op) {
      case Operator::Add:
        return scan<Element, Wide, op::Add<Wide>>(primitive, operands);
      case Operator::Multiply:
        return scan<Element, Wide, op::Multiply<Wide>>(primitive, operands);
      default:
        return scan<Element, Element, op::Maximum<Element, Element>>(primitive, operands);
    }
  });
}

}  // namespace texel::host
