// Running totals, and sampling by them.
#include "graph/scan.h"

#include "graph/elementwise.h"
#include "graph/movement.h"
#include "graph/ordering.h"
#include "graph/reduction.h"
#include "kernels/families.h"
#include "kernels/geometry.h"

namespace texel::kernels {
namespace {

template <Operator Op>
Outputs cumulative(const Call& call) {
  const Tensor x = call.input("x");
  const Tensor totals = scan(Op, x.rank() == 0 ? reshape(x, {1}) : x, call.integer("axis", 0),
                             {call.flag("exclusive"), call.flag("reverse")});
  return {reshape(totals, x.shape)};
}

/// Numbers in (0, 1], by SplitMix64. Made here, they are the same on every device.
Tensor uniformDraws(const Shape& shape, double seed) {
  Buffer draws(sizeOf(shape));
  auto state = std::bit_cast<std::uint64_t>(seed);
  for (float& draw : draws.as<float>()) {
    std::uint64_t bits = state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    draw = static_cast<float>((bits >> 40) + 1) * 0x1p-24F;
  }
  return constant(std::move(draws), shape, DType::Float32);
}

Outputs multinomial(const Call& call) {
  Tensor weights = cast(realInput(call, "logits", 2), DType::Float32);
  const int outcomes = weights.shape[1];
  require(outcomes > 0, "logits of shape ", weights.shape, " have no outcomes");
  if (!call.flag("normalized")) {
    weights = apply(Operator::Exp, {weights - reduce(Operator::Maximum, weights, {1})});
  }
  // A parallel sum rounds each total in its own way, so it may rise at an outcome of weight zero.
  // The running maximum over the other outcomes does not, and such an outcome is never drawn.
  const Tensor isPossible = apply(Operator::Greater, {weights, scalar(0)});
  const Tensor totals =
      scan(Operator::Maximum, select(isPossible, scan(Operator::Add, weights, 1), scalar(0)), 1);
  const Tensor draws =
      uniformDraws({weights.shape[0], call.integer("numSamples")}, call.number("seed", 0));
  return {searchSorted(totals, draws * slice(totals, 1, outcomes - 1, 1), false)};
}

constexpr Kernel table[] = {
    {"Cumprod", cumulative<Operator::Multiply>},
    {"Cumsum", cumulative<Operator::Add>},
    {"Multinomial", multinomial},
};

}  // namespace

Family scanKernels() { return table; }

}  // namespace texel::kernels
