#include "engine/recording.h"

#include <algorithm>

#include "core/error.h"
#include "engine/handles.h"
#include "graph/subgraph.h"

namespace texel {
namespace {

constexpr int noSlot = -1;

}  // namespace

Tensor placeholder(const Shape& shape, DType dtype) {
  require(dtype != DType::String, "a captured function cannot take string tensors");
  if (dtype != DType::Complex64) return record(Placeholder{}, {}, shape, dtype);
  return complex(placeholder(shape, DType::Float32), placeholder(shape, DType::Float32));
}

Recording::Recording(std::span<const Tensor> parameters, std::span<const Tensor> results,
                     std::uint64_t firstRepeated) {
  std::vector<NodeRef> targets;
  for (const Tensor& result : results) {
    forEachNode(result, [&](const NodeRef& node) { targets.push_back(node); });
  }
  const Subgraph subgraph(targets, &Node::isLeaf);
  const auto portOf = [&](const Tensor& tensor) {
    const auto slotOf = [&](const NodeRef& node) {
      return node && subgraph.contains(*node) ? node->index : noSlot;
    };
    return Port{tensor.shape, tensor.dtype, slotOf(tensor.node), slotOf(tensor.imaginary)};
  };
  std::vector<bool> isParameter(subgraph.size());
  for (int place = 0; place < std::ssize(parameters); ++place) {
    Port port = portOf(parameters[place]);
    if (port.real == noSlot && port.imaginary == noSlot) continue;
    for (const int slot : {port.real, port.imaginary}) {
      if (slot != noSlot) isParameter[slot] = true;
    }
    parameters_.push_back(std::move(port));
    used_.push_back(place);
  }

  std::vector<bool> isRepeated = isParameter;
  slots_.resize(subgraph.size());
  const auto keep = [&](int slot) {
    if (!isRepeated[slot]) slots_[slot] = NodeRef(&subgraph[slot]);
  };
  for (int slot = 0; slot < subgraph.size(); ++slot) {
    const Node& node = subgraph[slot];
    const std::span<const int> inputs = subgraph.inputs(slot);
    largestSize_ = std::max(largestSize_, node.size);
    if (isParameter[slot]) continue;
    isRepeated[slot] = (!node.isLeaf() && node.serial >= firstRepeated) ||
                       std::ranges::any_of(inputs, [&](int input) { return isRepeated[input]; });
    if (subgraph.isTarget(slot)) keep(slot);
    if (!isRepeated[slot]) continue;
    std::ranges::for_each(inputs, keep);
    steps_.push_back({slot, node, {inputs.begin(), inputs.end()}});
    steps_.back().definition.inputs.clear();
  }
  for (const Tensor& result : results) results_.push_back(portOf(result));
}

std::vector<NodeRef> Recording::constants() const {
  std::vector<NodeRef> constants;
  for (const NodeRef& node : slots_) {
    if (node && !workOf(node)->isLeaf()) constants.push_back(workOf(node));
  }
  return constants;
}

bool Recording::suitsHost(int threshold) const {
  return largestSize_ < threshold &&
         std::ranges::all_of(slots_, [](const NodeRef& node) { return !node || node->isAtHand(); });
}

std::vector<Tensor> Recording::replay(std::span<const Tensor> arguments) const {
  const auto suits = [](const Tensor& argument, const Port& parameter) {
    return argument.dtype == parameter.dtype && argument.size() == sizeOf(parameter.shape);
  };
  require(std::ranges::equal(arguments, parameters_, suits),
          "the arguments differ from those that were recorded");
  std::vector<NodeRef> nodes = slots_;
  for (auto argument = arguments.begin(); const Port& parameter : parameters_) {
    if (parameter.real != noSlot) nodes[parameter.real] = argument->node;
    if (parameter.imaginary != noSlot) nodes[parameter.imaginary] = argument->imaginary;
    ++argument;
  }
  for (const Step& step : steps_) {
    Definition& node = *(nodes[step.slot] = NodeRef(new Node(step.definition)));
    node.inputs.reserve(step.inputs.size());
    for (const int input : step.inputs) node.inputs.push_back(nodes[input]);
  }
  std::vector<Tensor> results;
  for (const auto& [shape, dtype, real, imaginary] : results_) {
    results.push_back(
        {nodes[real], shape, dtype, imaginary == noSlot ? NodeRef() : nodes[imaginary]});
  }
  return results;
}

}  // namespace texel
