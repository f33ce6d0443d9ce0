#include "host/evaluate.h"

#include "core/error.h"
#include "host/expression.h"
#include "host/fusion.h"
#include "host/loops.h"

namespace texel::host {
namespace {

void runAnchor(Node& anchor, Heap heap, std::span<Word> out, std::function<void(int)> finishUpTo) {
  Operands operands{{}, out, anchor.dtype, std::move(finishUpTo)};
  operands.inputs.reserve(anchor.inputs.size());
  if (anchor.as<View>()) {
    operands.inputs.emplace_back(anchor, heap);
  } else {
    for (const NodeRef& input : anchor.inputs) operands.inputs.emplace_back(*input, heap);
  }
  std::visit(
      [&](const auto& primitive) {
        if constexpr (requires { run(primitive, operands); }) {
          run(primitive, operands);
        } else {
          fail(nameOf(anchor.primitive), " has no elements to compute from");
        }
      },
      anchor.primitive);
}

/// An input of elementwise work that will be gone with it, so that its words can take the result.
Node* spentInputOf(const Group& group) {
  if (group.anchor) return nullptr;
  // An operation with a handle keeps its recipe, and so its inputs.
  for (Node* node = &group.result(); node;) {
    Node* next = nullptr;
    for (const NodeRef& input : node->inputs) {
      if (input->references > 1 || input->size != node->size) continue;
      if (input->host) return input.get();
      if (input->as<Elementwise>()) next = input.get();
    }
    node = next;
  }
  return nullptr;
}

void compute(const Group& group, Heap heap) {
  Node& result = group.result();
  Node* spent = spentInputOf(group);
  Buffer output = spent ? Buffer() : Buffer(result.size);
  const std::span<Word> out = (spent ? spent->host : output).as();
  if (group.operations.empty()) {
    runAnchor(result, heap, out, [](int /*end*/) {});
  } else {
    Expression expression(group, heap);
    const auto finishUpTo = [&](int end) { expression.runUpTo(end, out); };
    if (group.anchor) runAnchor(*group.anchor, heap, out, finishUpTo);
    finishUpTo(result.size);
  }
  result.host = std::move(spent ? spent->host : output);
  result.becomeLeaf();
}

}  // namespace

void evaluate(const Subgraph& subgraph) {
  evaluate(subgraph, std::vector<bool>(subgraph.size()), Heap::Keeps);
}

void evaluate(const Subgraph& subgraph, const std::vector<bool>& stored, Heap heap) {
  for (const Group& group : groupsOf(subgraph, stored)) compute(group, heap);
}

}  // namespace texel::host
