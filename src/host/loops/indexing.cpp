#include "graph/reduction.h"
#include "host/loops.h"
#include "host/loops/operators.h"
#include "host/loops/simd.h"

namespace texel::host {
namespace {

/// Floats are summed as doubles: a float32 count would stop growing at 2^24.
template <typename Element, typename Total, auto Combine>
void scatter(const Scatter& primitive, const Operands& operands) {
  const auto [op, count, slots, inner] = primitive;
  const Word identity = toWord(identityOf(op, operands.dtype), operands.dtype);
  std::vector<Total> totals(operands.words.size(), std::bit_cast<Element>(identity));
  const Element* update = operands.input<Element>(0).data();
  for (const int index : operands.input(1)) {
    if (index >= 0 && index < slots) {
      Total* slot = &totals[index * inner];
      for (int i = 0; i < inner; ++i) slot[i] = Combine(slot[i], Total{update[i]});
    }
    update += inner;
  }
  std::ranges::transform(totals, operands.output<Element>().begin(),
                         [](Total total) { return static_cast<Element>(total); });
}

}  // namespace

void run(const Gather& primitive, const Operands& operands) {
  const auto [batch, outer, length, count, inner] = primitive;
  const Input& table = operands.inputs[0];
  table.expectPieces(batch * outer * count);
  Word* out = operands.words.data();
  for (int line = 0; line < batch * outer; ++line) {
    for (const int index : operands.input(1).subspan(line / outer * count, count)) {
      if (index >= 0 && index < length) {
        copyWords(table.piece((line * length + index) * inner, inner), inner, out);
      } else {
        fillWords(0, inner, out);
      }
      out += inner;
    }
  }
}

void run(const Scatter& primitive, const Operands& operands) {
  if (operands.dtype == DType::Float32) {
    scatter<float, double, op::Add<double>>(primitive, operands);
  } else if (primitive.op == Operator::Add) {
    scatter<int, int, op::Add<int>>(primitive, operands);
  } else {
    scatter<int, int, op::Maximum<int, int>>(primitive, operands);
  }
}

}  // namespace texel::host
