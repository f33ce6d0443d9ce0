#include "graph/reduction.h"
#include "host/loops.h"
#include "host/loops/operators.h"
#include "host/loops/simd.h"

namespace texel::host {
namespace {

/// Four totals side by side, so that no addition waits for the one before.
template <typename Total, auto Combine>
Total reduceRow(const auto* row, int length, Total identity) {
  Total totals[] = {identity, identity, identity, identity};
  TEXEL_AS_WRITTEN
  for (; length >= 4; length -= 4, row += 4) {
    TEXEL_UNROLL
    for (int i = 0; i < 4; ++i) totals[i] = Combine(totals[i], Total{row[i]});
  }
  TEXEL_AS_WRITTEN
  for (int i = 0; i < length; ++i) totals[0] = Combine(totals[0], Total{row[i]});
  return Combine(Combine(totals[0], totals[1]), Combine(totals[2], totals[3]));
}

/// Combines `Count` rows with their totals, which are loaded and stored only once for all of them.
template <typename Total, auto Combine, int Count>
void combineRows(const auto* rows, int inner, Total* totals) {
  TEXEL_VECTORIZE
  for (int i = 0; i < inner; ++i) {
    Total total = totals[i];
    TEXEL_UNROLL
    for (int row = 0; row < Count; ++row) total = Combine(total, Total{rows[row * inner + i]});
    totals[i] = total;
  }
}

/// Floats are combined as doubles, so that a long sum loses nothing that float32 can show.
template <typename Element, typename Total, auto Combine>
void reduce(const Reduce& primitive, Operands& operands) {
  const int length = primitive.length;
  const int inner = primitive.inner;
  const Total identity =
      std::bit_cast<Element>(toWord(identityOf(primitive.op, operands.dtype), operands.dtype));
  const Element* input = operands.input<Element>(0);
  const auto combine = [=, out = operands.output<Element>()](int line, Range steps, Word* scratch) {
    auto* totals = reinterpret_cast<Total*>(scratch);
    const Element* in = input + (line * length + steps.first) * inner;
    if (steps.first == 0) std::fill_n(totals, inner, identity);
    if (inner == 1) {
      totals[0] = Combine(totals[0], reduceRow<Total, Combine>(in, steps.size(), identity));
    } else {
      int left = steps.size();
      for (; left >= 4; left -= 4, in += 4 * inner) {
        combineRows<Total, Combine, 4>(in, inner, totals);
      }
      for (; left > 0; --left, in += inner) combineRows<Total, Combine, 1>(in, inner, totals);
    }
    if (steps.end < length) return;
    TEXEL_AS_WRITTEN
    for (int i = 0; i < inner; ++i) out[line * inner + i] = static_cast<Element>(totals[i]);
  };
  operands.work.add(
      taskOf({primitive.outer, length, 0.5 * inner, inner * wordsIn<Total>, combine}));
}

}  // namespace

void addTasks(const Reduce& primitive, Operands& operands) {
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
