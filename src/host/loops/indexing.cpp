#include "graph/reduction.h"
#include "host/loops.h"
#include "host/loops/operators.h"
#include "host/loops/simd.h"

namespace texel::host {
namespace {

/// Floats are summed as doubles: a float32 count would stop growing at 2^24.
template <typename Element, typename Total, auto Combine>
void scatter(const Scatter& primitive, Operands& operands) {
  const int slots = primitive.slots;
  const int inner = primitive.inner;
  const Total identity =
      std::bit_cast<Element>(toWord(identityOf(primitive.op, operands.dtype), operands.dtype));
  const Element* updates = operands.input<Element>(0);
  const int* indices = operands.input(1);
  Total* totals = operands.work.allocate<Total>(operands.size()).data();
  const auto start = [=](Range range, Word* /*scratch*/) {
    std::fill(totals + range.first, totals + range.end, identity);
  };
  const auto combine = [=](Range range, Word* /*scratch*/) {
    for (int at = range.first; at < range.end; ++at) {
      if (indices[at] < 0 || indices[at] >= slots) continue;
      Total* slot = totals + indices[at] * inner;
      const Element* update = updates + at * inner;
      for (int i = 0; i < inner; ++i) slot[i] = Combine(slot[i], Total{update[i]});
    }
  };
  const auto round = [=, out = operands.output<Element>()](Range range, Word* /*scratch*/) {
    for (int i = range.first; i < range.end; ++i) out[i] = static_cast<Element>(totals[i]);
  };
  operands.work.add({.units = operands.size(), .nanoseconds = 0.5, .run = start});
  operands.work.add(
      {.units = primitive.count, .nanoseconds = 2.0 + inner, .isSerial = true, .run = combine});
  operands.write({.units = operands.size(), .nanoseconds = 0.5, .run = round});
}

}  // namespace

void addTasks(const Gather& primitive, Operands& operands) {
  const int picks = operands.size() / primitive.inner;
  operands.inputs[0].expectPieces(picks, operands.work);
  const Input table = operands.inputs[0];
  const int* indices = operands.input(1);
  const auto pick = [=, output = operands.output()](int line, Range part) {
    const auto [batch, outer, length, count, inner] = primitive;
    Word* out = output + (line * count + part.first) * inner;
    for (const int index : std::span(indices + line / outer * count + part.first, part.size())) {
      if (index >= 0 && index < length) {
        copyWords(table.piece((line * length + index) * inner, inner, out), inner, out);
      } else {
        fillWords(0, inner, out);
      }
      out += inner;
    }
  };
  operands.write({.units = picks,
                  .nanoseconds = 2 + 0.3 * primitive.inner,
                  .isSerial = !table.isOnHeap(),
                  .run = [=, count = primitive.count](Range range, Word* /*scratch*/) {
                    forEachLine(range, count, pick);
                  }});
}

void addTasks(const Scatter& primitive, Operands& operands) {
  if (operands.dtype == DType::Float32) {
    scatter<float, double, op::Add<double>>(primitive, operands);
  } else if (primitive.op == Operator::Add) {
    scatter<int, int, op::Add<int>>(primitive, operands);
  } else {
    scatter<int, int, op::Maximum<int, int>>(primitive, operands);
  }
}

}  // namespace texel::host
