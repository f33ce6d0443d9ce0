#include "engine/recording.h"

#include <algorithm>

#include "core/error.h"
#include "engine/handles.h"
#include "graph/subgraph.h"

namespace texel {

Tensor placeholder(const Shape& shape, DType dtype) {
  require(dtype != DType::String, "a captured function cannot take string tensors");
  if (dtype != DType::Complex64) return record(Placeholder{}, {}, shape, dtype);
  return complex(placeholder(shape, DType::Float32), placeholder(shape, DType::Float32));
}

Recording::Recording(std::vector<Tensor> parameters, std::vector<Tensor> results)
    : parameters_(std::move(parameters)), results_(std::move(results)) {
  std::vector<NodeRef> targets;
  for (const Tensor& result : results_) {
    forEachNode(result, [&](const NodeRef& node) { targets.push_back(node); });
  }
  const Subgraph subgraph(targets, &Node::isLeaf);
  std::vector<bool> depends(subgraph.size());
  for (int index = 0; index < subgraph.size(); ++index) {
    const auto inputs = subgraph.inputs(index);
    depends[index] = subgraph[index].as<Placeholder>() ||
                     std::ranges::any_of(inputs, [&](int input) { return depends[input]; });
    if (!depends[index]) continue;
    dependent_.push_back(&subgraph[index]);
    for (const int input : inputs) {
      Node& node = subgraph[subgraph[input].as<View>() ? subgraph.inputs(input)[0] : input];
      if (!depends[input] && !node.isLeaf()) constants_.emplace_back(&node);
    }
  }
}

std::vector<int> Recording::usedParameters() const {
  std::vector<int> used;
  for (int index = 0; index < std::ssize(parameters_); ++index) {
    bool isUsed = false;
    forEachNode(parameters_[index], [&](const NodeRef& node) {
      isUsed = isUsed || std::ranges::find(dependent_, node.get()) != dependent_.end();
    });
    if (isUsed) used.push_back(index);
  }
  return used;
}

std::vector<Tensor> Recording::replay(std::span<const Tensor> arguments) const {
  std::vector<NodeRef> copies(dependent_.size());
  for (int index = 0; index < std::ssize(dependent_); ++index) dependent_[index]->index = index;
  const auto placeOf = [&](const NodeRef& node) -> NodeRef* {
    const bool isDependent = node && node->index >= 0 && node->index < std::ssize(dependent_) &&
                             dependent_[node->index] == node.get();
    return isDependent ? &copies[node->index] : nullptr;
  };
  const auto copyOf = [&](const NodeRef& node) { return placeOf(node) ? *placeOf(node) : node; };

  auto argument = arguments.begin();
  for (const Tensor& parameter : parameters_) {
    NodeRef* real = placeOf(parameter.node);
    NodeRef* imaginary = placeOf(parameter.imaginary);
    if (!real && !imaginary) continue;
    require(argument != arguments.end() && argument->dtype == parameter.dtype &&
                argument->size() == parameter.size(),
            "the arguments differ from those that were recorded");
    if (real) *real = argument->node;
    if (imaginary) *imaginary = argument->imaginary;
    ++argument;
  }
  for (int index = 0; index < std::ssize(dependent_); ++index) {
    if (copies[index]) continue;
    Definition& copy = *(copies[index] = NodeRef(new Node));
    copy = *dependent_[index];
    for (NodeRef& input : copy.inputs) input = copyOf(input);
  }
  std::vector<Tensor> results = results_;
  for (Tensor& result : results) {
    result.node = copyOf(result.node);
    result.imaginary = copyOf(result.imaginary);
  }
  return results;
}

}  // namespace texel
