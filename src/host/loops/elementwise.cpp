#include "host/loops.h"
#include "host/loops/operators.h"

namespace texel::host {
namespace {

/// The vectors of floats that a loop takes in each turn. The operators that follow most
/// convolutions take so little time that the loop's own counting matters. An exponential is a long
/// chain of steps, and two side by side are a fifth faster.
constexpr int vectorsOf(Operator op) {
  using enum Operator;
  if (op == Add || op == Sub || op == Multiply || op == Clip || op == Prelu) return 4;
  return op == Exp || op == Sigmoid ? 2 : 1;
}

template <typename Element, Operator Op, auto Function>
void loop(const Arguments& arguments, Word* out, int count) {
  [[maybe_unused]] const auto [a, b, c, low, high] = arguments;
  constexpr int arity = infoOf(Op).arity;
  [[maybe_unused]] constexpr int vectors = std::is_same_v<Element, float> ? vectorsOf(Op) : 1;
  const auto load = [](Word word) { return std::bit_cast<Element>(word); };
  const auto store = [](auto value) {
    if constexpr (std::is_same_v<decltype(value), float>) {
      return toWord(value);
    } else {
      return Word{value};
    }
  };
#pragma clang loop vectorize(assume_safety) interleave_count(vectors)
  for (int i = 0; i < count; ++i) {
    if constexpr (arity == 1) out[i] = store(Function(load(a[i])));
    if constexpr (arity == 2) out[i] = store(Function(load(a[i]), load(b[i])));
    if constexpr (arity == 3) out[i] = store(Function(load(a[i]), load(b[i]), load(c[i])));
  }
}

struct Loops {
  ElementLoop onFloats = nullptr;
  ElementLoop onIntegers = nullptr;
};

template <Operator Op, auto Function>
constexpr Loops loopsOf() {
  Loops loops;
  if constexpr (infoOf(Op).domain != Domain::Integers) loops.onFloats = loop<float, Op, Function>;
  if constexpr (infoOf(Op).domain != Domain::Floats) loops.onIntegers = loop<int, Op, Function>;
  return loops;
}

constexpr Loops loopTable[] = {
#define TEXEL_ROW(name, ...) loopsOf<Operator::name, [](auto... x) { return op::name(x...); }>(),
    TEXEL_OPERATORS(TEXEL_ROW)
#undef TEXEL_ROW
};

}  // namespace

ElementLoop loopOf(Operator op, DType operands) {
  const Loops& loops = loopTable[static_cast<int>(op)];
  return operands == DType::Float32 ? loops.onFloats : loops.onIntegers;
}

}  // namespace texel::host
