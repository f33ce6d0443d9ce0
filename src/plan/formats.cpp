#include "plan/formats.h"

#include <algorithm>

#include "plan/layouts.h"

namespace texel::plan {
namespace {

/// A mebibyte. Each rounded activation adds to the error, and smaller ones add little to the peak
/// of memory: rounding them too saved the benchmark's models 6%, and at least doubled most errors.
constexpr int mostUnrounded = 1 << 18;

bool isProduct(const Node& node) {
  return node.as<MatMul>() || node.as<Convolution>() || node.as<Depthwise>() || node.as<Spread>();
}

/// Whether small errors in a node's inputs stay small, and its range is like theirs.
bool isTame(const Node& node) {
  if (const auto* elementwise = node.as<Elementwise>()) {
    using enum Operator;
    constexpr Operator tame[] = {Abs,      Add, Clip,  Elu,    Erf,  Maximum, Minimum,
                                 Multiply, Neg, Prelu, Select, Selu, Sub,     Tanh};
    return std::ranges::count(tame, elementwise->op) > 0 ||
           (elementwise->op == Divide && node.inputs[1]->isHostScalar());
  }
  return isProduct(node) || node.as<View>() || node.as<Concat>() || node.as<Pool>() ||
         node.as<Peak>() || node.as<Resize>() || node.as<Reduce>();
}

/// `Rsqrt` stands for a norm.
bool isActivation(const Node& node) {
  using enum Operator;
  constexpr Operator activations[] = {Clip,  Elu,  Erf,     Maximum,  Prelu,
                                      Rsqrt, Selu, Sigmoid, Softplus, Tanh};
  const auto* elementwise = node.as<Elementwise>();
  return elementwise && std::ranges::count(activations, elementwise->op) > 0;
}

/// For each node, whether it is a result, or stands next to a function that is not tame. That need
/// goes back as far as a product, whose sum averages its inputs' errors.
std::vector<bool> findSensitive(const Subgraph& subgraph) {
  std::vector<bool> isSensitive(subgraph.size());
  for (int index = subgraph.size() - 1; index >= 0; --index) {
    const Node& node = subgraph[index];
    if (subgraph.isReady(index)) continue;
    if (subgraph.isTarget(index) || !isTame(node)) isSensitive[index] = true;
    if (!isSensitive[index] || isProduct(node)) continue;
    for (const int input : subgraph.inputs(index)) isSensitive[input] = true;
  }
  return isSensitive;
}

/// For each node, whether it comes from an activation, with no product or reduction since.
std::vector<bool> findActivated(const Subgraph& subgraph) {
  std::vector<bool> isActivated(subgraph.size());
  for (int index = 0; index < subgraph.size(); ++index) {
    const Node& node = subgraph[index];
    if (subgraph.isReady(index)) {
      isActivated[index] = residentLayout(node).value_or(Layout{}).format == Format::Float16;
    } else if (!isProduct(node) && !node.as<Reduce>()) {
      isActivated[index] = isActivation(node);
      for (const int input : subgraph.inputs(index)) {
        isActivated[index] = isActivated[index] || isActivated[input];
      }
    }
  }
  return isActivated;
}

}  // namespace

std::vector<Format> chooseFormats(const Subgraph& subgraph, const Options& options) {
  std::vector<Format> formats(subgraph.size());
  for (int index = 0; index < subgraph.size(); ++index) {
    const DType dtype = subgraph[index].dtype;
    formats[index] = dtype == DType::Bool ? Format::Int8 : fullFormatOf(dtype);
  }
  if (!options.usesHalf) return formats;

  const std::vector<bool> isSensitive = findSensitive(subgraph);
  const std::vector<bool> isActivated = findActivated(subgraph);
  for (int index = 0; index < subgraph.size(); ++index) {
    const Node& node = subgraph[index];
    const bool isPartial = node.isPartial && !subgraph.isReady(index);
    if (node.dtype == DType::Float32 && node.size > mostUnrounded && isActivated[index] &&
        !isSensitive[index] && !isPartial) {
      formats[index] = Format::Float16;
    }
  }
  return formats;
}

}  // namespace texel::plan
