#include "graph/reduction.h"
#include "host/loops.h"
#include "host/loops/operators.h"
#include "host/loops/simd.h"

namespace texel::host {
namespace {

/// Floats are combined as doubles, so that rounding does not build up along the axis.
template <typename Element, typename Total, auto Combine>
void scan(const Scan& primitive, Operands& operands) {
  const Total identity =
      std::bit_cast<Element>(toWord(identityOf(primitive.op, operands.dtype), operands.dtype));
  const Element* in = operands.input<Element>(0);
  const auto combine = [=, out = operands.output<Element>()](int line, Range steps, Word* scratch) {
    const auto [op, outer, length, inner, isExclusive, isReversed] = primitive;
    auto* totals = reinterpret_cast<Total*>(scratch);
    for (int step = steps.first; step < steps.end; ++step) {
      int at = (line * length + (isReversed ? length - 1 - step : step)) * inner;
      TEXEL_AS_WRITTEN
      for (int i = 0; i < inner; ++i, ++at) {
        const Total before = step == 0 ? identity : totals[i];
        totals[i] = Combine(before, Total{in[at]});
        out[at] = static_cast<Element>(isExclusive ? before : totals[i]);
      }
    }
  };
  operands.work.add(taskOf({primitive.outer, primitive.length, 2.5 * primitive.inner,
                            primitive.inner * wordsIn<Total>, combine}));
}

}  // namespace

void addTasks(const Scan& primitive, Operands& operands) {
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
