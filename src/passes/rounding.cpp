#include <algorithm>

#include "passes/steps.h"

namespace texel::plan {
namespace {

bool isProduct(const Operation& node) {
  return node.as<MatMul>() || node.as<Convolution>() || node.as<Depthwise>() || node.as<Spread>();
}

/// Whether small errors in a node's inputs stay small, and its range is like theirs.
bool isTame(const Problem& problem, int index) {
  const Operation& node = problem[index];
  if (const auto* elementwise = node.as<Elementwise>()) {
    using enum Operator;
    constexpr Operator tame[] = {Abs,      Add, Clip,  Elu,    Erf,  Maximum, Minimum,
                                 Multiply, Neg, Prelu, Select, Selu, Sub,     Tanh};
    return std::ranges::count(tame, elementwise->op) > 0 ||
           (elementwise->op == Divide &&
            problem[problem.inputs(index)[1]].origin == Origin::Scalar);
  }
  return isProduct(node) || node.as<View>() || node.as<Concat>() || node.as<Pool>() ||
         node.as<Peak>() || node.as<Resize>() || node.as<Reduce>();
}

/// `Rsqrt` stands for a norm.
bool isActivation(const Operation& node) {
  using enum Operator;
  constexpr Operator activations[] = {Clip,  Elu,  Erf,     Maximum,  Prelu,
                                      Rsqrt, Selu, Sigmoid, Softplus, Tanh};
  const auto* elementwise = node.as<Elementwise>();
  return elementwise && std::ranges::count(activations, elementwise->op) > 0;
}

/// For each node, whether it is a result, or stands next to a function that is not tame. That need
/// goes back as far as a product, whose sum averages its inputs' errors.
std::vector<bool> findSensitive(const Problem& problem) {
  std::vector<bool> isSensitive(problem.size());
  for (int index = problem.size() - 1; index >= 0; --index) {
    const Operation& node = problem[index];
    if (node.isInput()) continue;
    if (node.need == Need::Result || !isTame(problem, index)) isSensitive[index] = true;
    if (!isSensitive[index] || isProduct(node)) continue;
    for (const int input : problem.inputs(index)) isSensitive[input] = true;
  }
  return isSensitive;
}

/// For each node, whether it comes from an activation, with no product or reduction since.
std::vector<bool> findActivated(const Problem& problem) {
  std::vector<bool> isActivated(problem.size());
  for (int index = 0; index < problem.size(); ++index) {
    const Operation& node = problem[index];
    if (node.isInput()) {
      isActivated[index] = node.placement.layout.format == Format::Float16;
    } else if (!isProduct(node) && !node.as<Reduce>()) {
      isActivated[index] = isActivation(node);
      for (const int input : problem.inputs(index)) {
        isActivated[index] = isActivated[index] || isActivated[input];
      }
    }
  }
  return isActivated;
}

}  // namespace

bool roundActivations(Program& program) {
  const Problem& problem = program.problem;
  if (!program.options().usesHalf) return false;
  const std::vector<bool> isSensitive = findSensitive(problem);
  const std::vector<bool> isActivated = findActivated(problem);
  bool hasRounded = false;
  for (int index = 0; index < problem.size(); ++index) {
    const Operation& node = problem[index];
    if (node.dtype == DType::Float32 && node.size > program.options().thresholds.mostUnrounded &&
        isActivated[index] && !isSensitive[index] && !node.isPartial) {
      program.treatments[index].isRounded = true;
      hasRounded = hasRounded || program.treatments[index].isRoot;
    }
  }
  return hasRounded;
}

}  // namespace texel::plan
