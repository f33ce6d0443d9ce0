// y = (x - mean) / sqrt(variance + epsilon) * scale + offset
#include <algorithm>
#include <cmath>

#include "graph/elementwise.h"
#include "graph/movement.h"
#include "graph/node.h"
#include "kernels/families.h"

namespace texel::kernels {
namespace {

struct Parameters {
  Tensor mean;
  Tensor variance;
  std::optional<Tensor> scale;
  std::optional<Tensor> offset;
  double epsilon;
};

/// Whether it is a sum of products, perhaps with a bias. Its own rounding is then as large as that
/// of a mean which is scaled before it is subtracted.
bool isProduct(const Node& node) {
  const auto* elementwise = node.as<Elementwise>();
  const Node& sum = elementwise && elementwise->op == Operator::Add ? *node.inputs[0] : node;
  return sum.as<MatMul>() || sum.as<Convolution>() || sum.as<Depthwise>();
}

/// Empty unless each is on the host for good, and has one float for each of that many channels.
std::string recipeOf(const Parameters& parameters, int channels) {
  const auto& [mean, variance, scale, offset, epsilon] = parameters;
  std::string recipe = text(toWord(static_cast<float>(epsilon)));
  for (const auto& each : {std::optional(mean), std::optional(variance), scale, offset}) {
    if (each && (each->dtype != DType::Float32 || each->size() != channels || each->rank() == 0 ||
                 each->extent(-1) != channels || !each->node->isAtHand())) {
      return {};
    }
    append(recipe, " ", each ? each->node->serial : 0);
  }
  return recipe;
}

/// The factors and the shifts of y = x * factor + shift; none if any is not finite.
std::vector<NodeRef> factorsAndShifts(const Parameters& parameters, int channels) {
  std::vector<float> factors(channels);
  std::vector<float> shifts(channels);
  for (int i = 0; i < channels; ++i) {
    const auto at = [&](const Tensor& values) -> double {
      return bringOntoHeap(*values.node).as<float>()[i];
    };
    const double factor = (parameters.scale ? at(*parameters.scale) : 1) /
                          std::sqrt(at(parameters.variance) + parameters.epsilon);
    factors[i] = static_cast<float>(factor);
    shifts[i] = static_cast<float>((parameters.offset ? at(*parameters.offset) : 0) -
                                   at(parameters.mean) * factor);
    if (!std::isfinite(factors[i]) || !std::isfinite(shifts[i])) return {};
  }
  return {constant(factors, {channels}).node, constant(shifts, {channels}).node};
}

/// A trained layer's parameters come down to two, once.
std::optional<Tensor> byConstants(const Tensor& x, const Parameters& parameters) {
  if (x.dtype != DType::Float32 || x.rank() == 0 || !isProduct(*x.node)) return std::nullopt;
  const int channels = x.extent(-1);
  std::string recipe = recipeOf(parameters, channels);
  if (recipe.empty() || parameters.variance.rank() > x.rank()) return std::nullopt;
  Derivatives::Norm& norm = parameters.variance.node->derivatives().norm;
  if (norm.recipe != recipe) norm = {std::move(recipe), factorsAndShifts(parameters, channels)};
  if (norm.nodes.empty()) return std::nullopt;
  return x * Tensor{norm.nodes[0], {channels}} + Tensor{norm.nodes[1], {channels}};
}

Outputs batchNorm(const Call& call) {
  const Tensor x = call.input("x");
  const Parameters parameters{call.input("mean"), call.input("variance"),
                              call.optionalInput("scale"), call.optionalInput("offset"),
                              call.number("varianceEpsilon", 0.001)};
  if (auto result = byConstants(x, parameters)) return {*result};
  const auto& [mean, variance, scale, offset, epsilon] = parameters;
  Tensor factor = apply(Operator::Rsqrt, {broadcastTo(variance, x.shape) + scalar(epsilon)});
  if (scale) factor = factor * *scale;
  const Tensor normalized = (x - mean) * factor;
  return {offset ? normalized + *offset : normalized};
}

constexpr Kernel table[] = {{"FusedBatchNorm", batchNorm}};

}  // namespace

Family batchNormKernels() { return table; }

}  // namespace texel::kernels
