#include "host/loops.h"
#include "host/loops/operators.h"
#include "host/loops/simd.h"

namespace texel::host {
namespace {

using Step = Chain::Step;

template <Step Kind, typename Lanes>
Lanes take(Lanes x, const Word* operand) {
  if constexpr (Kind == Step::Add) return x + load<Lanes>(operand);
  if constexpr (Kind == Step::Multiply) return x * load<Lanes>(operand);
  return x;
}

template <Step First, Step Second, bool Clips>
void loop(const Arguments& arguments, Word* out, int count) {
  const auto [a, b, c, low, high] = arguments;
  const auto compute = [=]<typename Lanes>(int i, Lanes least, Lanes most) {
    const Lanes x = take<Second>(take<First>(load<Lanes>(a + i), b + i), c + i);
    store(out + i, Clips ? op::Clip(x, least, most) : x);
  };
  const float least = load<float>(low);
  const float most = load<float>(high);
  int i = 0;
  for (; i + 16 <= count; i += 16) {
    TEXEL_UNROLL
    for (int v = 0; v < 16; v += 4) compute(i + v, splat(least), splat(most));
  }
  TEXEL_AS_WRITTEN
  for (; i < count; ++i) compute(i, least, most);
}

template <Step First, Step Second>
ElementLoop loopFor(bool clips) {
  return clips ? loop<First, Second, true> : loop<First, Second, false>;
}

template <Step First>
ElementLoop loopFor(Step second, bool clips) {
  if (second == Step::Add) return loopFor<First, Step::Add>(clips);
  if (second == Step::Multiply) return loopFor<First, Step::Multiply>(clips);
  return loopFor<First, Step::None>(clips);
}

}  // namespace

ElementLoop loopOf(const Chain& chain) {
  return chain.first == Step::Add ? loopFor<Step::Add>(chain.second, chain.clips)
                                  : loopFor<Step::Multiply>(chain.second, chain.clips);
}

}  // namespace texel::host
