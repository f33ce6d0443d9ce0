#include "support.h"

#include "host/evaluate.h"

namespace texel::test {

Tensor floats(const std::vector<float>& elements, Shape shape) {
  return constant(elements, std::move(shape));
}

Tensor integers(const std::vector<int>& elements, Shape shape) {
  return constant(elements, std::move(shape));
}

Tensor sample(const Shape& shape, DType dtype) {
  Buffer elements(sizeOf(shape));
  for (int i = 0; Word& word : elements.as()) {
    word = toWord((i * 7 + i / 8) % 11 - 5, dtype);
    ++i;
  }
  return constant(std::move(elements), shape, dtype);
}

std::vector<double> valuesOf(const Tensor& tensor) {
  host::evaluate(Subgraph({&tensor.node, 1}, &Node::isLeaf));
  const Buffer& elements = tensor.node->host;
  if (tensor.dtype != DType::Float32) return {elements.as().begin(), elements.as().end()};
  return {elements.as<float>().begin(), elements.as<float>().end()};
}

plan::Options optionsFor(std::string_view profile) {
  return {{.targets = 8}, profileNamed(profile)};
}

plan::Plan planOf(const Tensor& tensor, const plan::Options& options) {
  const Subgraph subgraph({&tensor.node, 1}, &Node::isLeaf);
  std::vector<bool> stored(subgraph.size());
  stored.back() = true;
  return plan::makePlan(subgraph, stored, options);
}

}  // namespace texel::test
