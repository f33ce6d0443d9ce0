#include <algorithm>

#include "host/loops.h"
#include "host/loops/simd.h"

namespace texel::host {
namespace {

constexpr int nanKey = INT32_MAX;

/// An integer that orders as the element does, with the zeros equal and NaN above infinity.
int orderKey(Word word, bool isFloat) {
  if (!isFloat) return word;
  constexpr int infinity = 0x7f800000;
  const int magnitude = word & INT32_MAX;
  if (magnitude > infinity) return nanKey;
  return word < 0 ? -magnitude : magnitude;
}

}  // namespace

void addTasks(const ArgReduce& primitive, Operands& operands) {
  const int length = primitive.length;
  const int inner = primitive.inner;
  const bool isFloat = operands.inputs[0].dtype() == DType::Float32;
  const int flip = primitive.op == Operator::Minimum ? -1 : 0;
  const Word* input = operands.input(0);
  const auto compare = [=, output = operands.output()](int line, Range steps, Word* best) {
    const Word* in = input + (line * length + steps.first) * inner;
    Word* out = output + line * inner;
    if (steps.first == 0) {
      fillWords(INT32_MIN, inner, best);
      fillWords(0, inner, out);
    }
    for (int step = steps.first; step < steps.end; ++step) {
      for (int i = 0; i < inner; ++i) {
        const int key = orderKey(*in++, isFloat);
        if ((key ^ flip) <= best[i] || (isFloat && key == nanKey)) continue;
        best[i] = key ^ flip;
        out[i] = step;
      }
    }
  };
  operands.work.add(taskOf({primitive.outer, length, 2.5 * inner, inner, compare}));
}

void addTasks(const TopK& primitive, Operands& operands) {
  const int length = primitive.length;
  const int k = primitive.k;
  const bool isFloat = operands.inputs[0].dtype() == DType::Float32;
  const Word* in = operands.input(0);
  // A row's first `length` steps keep the best items in a heap, and `k` more take them out. An item
  // has the inverted key above the index, so the least is the best.
  const auto select = [=, out = operands.output()](int row, Range steps, Word* scratch) {
    auto* heap = reinterpret_cast<std::int64_t*>(scratch);
    for (int i = steps.first; i < std::min(steps.end, length); ++i) {
      const auto item = std::int64_t{~orderKey(in[row * length + i], isFloat)} << 32 | i;
      if (i >= k && item > heap[0]) continue;
      if (i >= k) std::pop_heap(heap, heap + k);
      const int size = std::min(i + 1, k);
      heap[size - 1] = item;
      std::push_heap(heap, heap + size);
    }
    for (int step = std::max(steps.first, length); step < steps.end; ++step) {
      const int size = k - (step - length);
      out[row * k + size - 1] = static_cast<Word>(heap[0]);
      std::pop_heap(heap, heap + size);
    }
  };
  const double nanoseconds = 3 + 10.0 * halvingsOf(k) * k / length;
  operands.work.add(
      taskOf({primitive.rows, length + k, nanoseconds, k * wordsIn<std::int64_t>, select}));
}

void addTasks(const Search& primitive, Operands& operands) {
  withElementType(operands.inputs[0].dtype(), [&]<typename Element>(Element) {
    const Element* rows = operands.input<Element>(0);
    const Element* values = operands.input<Element>(1);
    const auto search = [=, out = operands.output()](Range range, Word* /*scratch*/) {
      for (int i = range.first; i < range.end; ++i) {
        const std::span sorted(rows + i / primitive.count * primitive.length, primitive.length);
        const auto end = std::ranges::partition_point(sorted, [&](Element element) {
          return primitive.countsEqual ? element <= values[i] : element < values[i];
        });
        out[i] = static_cast<Word>(end - sorted.begin());
      }
    };
    operands.write({.units = operands.size(),
                    .nanoseconds = 3.0 * halvingsOf(primitive.length),
                    .run = search});
  });
}

}  // namespace texel::host
