#include <algorithm>

#include "host/loops.h"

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

void run(const ArgReduce& primitive, const Operands& operands) {
  const auto [op, outer, length, inner] = primitive;
  const bool isFloat = operands.inputs[0].dtype() == DType::Float32;
  const int flip = op == Operator::Minimum ? -1 : 0;
  const Word* in = operands.input(0).data();
  std::ranges::fill(operands.words, 0);
  std::vector<int> best(inner);
  for (int line = 0; line < outer; ++line) {
    std::ranges::fill(best, INT32_MIN);
    for (int step = 0; step < length; ++step) {
      for (int i = 0; i < inner; ++i) {
        const int key = orderKey(*in++, isFloat);
        if ((key ^ flip) <= best[i] || (isFloat && key == nanKey)) continue;
        best[i] = key ^ flip;
        operands.words[line * inner + i] = step;
      }
    }
  }
}

void run(const TopK& primitive, const Operands& operands) {
  const auto [rows, length, k] = primitive;
  const bool isFloat = operands.inputs[0].dtype() == DType::Float32;
  const Word* in = operands.input(0).data();
  auto out = operands.words.begin();
  // The inverted key above the index: ascending order is then the one that is wanted.
  std::vector<std::int64_t> items(length);
  for (int row = 0; row < rows; ++row) {
    for (int i = 0; i < length; ++i) items[i] = std::int64_t{~orderKey(*in++, isFloat)} << 32 | i;
    std::partial_sort(items.begin(), items.begin() + k, items.end());
    for (int i = 0; i < k; ++i) *out++ = static_cast<Word>(items[i]);
  }
}

void run(const Search& primitive, const Operands& operands) {
  withElementType(operands.inputs[0].dtype(), [&]<typename Element>(Element) {
    const auto [rows, length, count, countsEqual] = primitive;
    auto out = operands.words.begin();
    for (int row = 0; row < rows; ++row) {
      const auto sorted = operands.input<Element>(0).subspan(row * length, length);
      for (const Element value : operands.input<Element>(1).subspan(row * count, count)) {
        const auto end = std::ranges::partition_point(sorted, [&](Element element) {
          return countsEqual ? element <= value : element < value;
        });
        *out++ = static_cast<Word>(end - sorted.begin());
      }
    }
  });
}

}  // namespace texel::host
