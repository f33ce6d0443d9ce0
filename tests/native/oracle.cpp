#include "oracle.h"

#include "host/evaluate.h"
#include "host/view_source.h"

namespace texel::test {

void Oracle::begin(const plan::Executable& plan, const plan::Dispatch& dispatch,
                   const Subgraph& subgraph) {
  Intent intent;
  for (const shader::Binding& sampler : dispatch.shader.samplers) {
    const plan::Value& value = plan.values[sampler.source];
    intent.inputs.push_back({elementsOf(value, subgraph), value.stripRows > 0});
  }
  for (const int output : dispatch.outputs) {
    intent.outputs.push_back(elementsOf(plan.values[output], subgraph));
  }
  log_->intent = std::move(intent);
}

bool Oracle::end() {
  log_->intent = {};
  return false;
}

Elements Oracle::elementsOf(const plan::Value& value, const Subgraph& subgraph) {
  const auto& [view, form] = value.derivation;
  if (!knowsValues_ || value.operation == plan::none || form != shader::WeightForm::AsItIs) {
    return nullptr;
  }
  Elements elements = elementsOf(subgraph[value.operation]);
  return view ? share(host::copyThrough(*view, *elements)) : elements;
}

Elements Oracle::elementsOf(const Node& node) {
  Elements& elements = known_[node.serial];
  if (elements) return elements;
  if (node.isLeaf()) {
    return elements =
               node.host() ? share(copyOf(*node.host(), node.size)) : elementsIn(*node.device());
  }
  const NodeRef copy(new Node);
  static_cast<Definition&>(*copy) = node;
  for (NodeRef& input : copy->inputs) {
    Elements given = elementsOf(*input);
    input = leaf({input->size}, input->dtype).node;
    storeOnHost(*input, std::move(given));
  }
  host::evaluate(copy);
  return elements = copy->host();
}

}  // namespace texel::test
