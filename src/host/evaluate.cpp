#include "host/evaluate.h"

#include "core/error.h"
#include "host/loops.h"
#include "host/view_source.h"

namespace texel::host {
namespace {

void storeView(Node& node) {
  Buffer elements(node.size);
  ViewSource(*node.as<View>(), node.inputs[0]->hostElements().as()).read(0, elements.as());
  node.host = std::move(elements);
  node.becomeLeaf();
}

/// Views are stored only when something needs that, which an elementwise loop does not.
Input inputFor(const Node& user, Node& input) {
  if (const View* view = input.as<View>()) {
    if (user.as<Elementwise>()) return {input.dtype, input.inputs[0]->hostElements().as(), view};
    storeView(input);
  }
  return {input.dtype, input.hostElements().as()};
}

/// An elementwise loop may overwrite an input that nothing else will read.
Buffer outputFor(const Node& node) {
  if (node.as<Elementwise>()) {
    for (const NodeRef& input : node.inputs) {
      if (input->references == 1 && input->size == node.size && input->host) {
        return std::move(input->host);
      }
    }
  }
  return Buffer(node.size);
}

void compute(Node& node) {
  Operands operands{.inputs = {}, .words = {}, .dtype = node.dtype};
  for (const NodeRef& input : node.inputs) operands.inputs.push_back(inputFor(node, *input));
  Buffer output = outputFor(node);
  operands.words = output.as();
  std::visit(
      [&](const auto& primitive) {
        if constexpr (requires { run(primitive, operands); }) {
          run(primitive, operands);
        } else {
          fail(nameOf(node.primitive), " has no elements to compute from");
        }
      },
      node.primitive);
  node.host = std::move(output);
  node.becomeLeaf();
}

}  // namespace

void evaluate(const Subgraph& subgraph) { evaluate(subgraph, std::vector<bool>(subgraph.size())); }

void evaluate(const Subgraph& subgraph, const std::vector<bool>& stored) {
  for (int index = 0; index < subgraph.size(); ++index) {
    if (subgraph.isReady(index)) continue;
    Node& node = subgraph[index];
    if (!node.as<View>()) {
      compute(node);
      continue;
    }
    if (node.inputs[0]->as<View>()) storeView(*node.inputs[0]);
    if (stored[index] || subgraph.isTarget(index)) storeView(node);
  }
}

}  // namespace texel::host
