#include "ir/roles.h"

#include <algorithm>

namespace texel::plan {
namespace {

/// A layer's product. One that sums over its left side's rows makes a weight's gradient instead.
bool isProduct(const Operation& node) {
  if (const auto* product = node.as<MatMul>()) return !product->transposeA;
  return node.as<Convolution>() || node.as<Depthwise>() || node.as<Spread>();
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

/// What follows from the roles of an operation's inputs.
Role inheritedBy(const Problem& problem, int index, std::span<const Role> roles) {
  const Operation& node = problem[index];
  if (node.isInput()) return {.isFeature = node.placement.layout.format == Format::Float16};
  Role role{.isFeature = isActivation(node), .isStatistic = node.as<Reduce>() != nullptr};
  for (const int input : problem.inputs(index)) {
    const bool isImage = node.as<Convolution>() || node.as<Depthwise>() ||
                         (node.as<View>() && node.size > problem[input].size);
    role.isFeature |= roles[input].isFeature && isTame(problem, index);
    role.isStatistic |= roles[input].isStatistic && !isImage;
  }
  return role;
}

}  // namespace

std::vector<Role> rolesIn(const Problem& problem) {
  std::vector<Role> roles(problem.size());
  for (int index = 0; index < problem.size(); ++index) {
    roles[index] = inheritedBy(problem, index, roles);
  }
  for (int index = problem.size() - 1; index >= 0; --index) {
    const Operation& node = problem[index];
    if (node.isInput()) continue;
    roles[index].isSensitive |= node.mustBeStored() || node.grows() || !isTame(problem, index);
    if (!roles[index].isSensitive || isProduct(node)) continue;
    for (const int input : problem.inputs(index)) roles[input].isSensitive = true;
  }
  return roles;
}

}  // namespace texel::plan
