#include "support.h"

#include "host/evaluate.h"
#include "passes/pipeline.h"

namespace texel::test {
namespace {

class Outside final : public Source {
 public:
  Outside(Elements elements, int* wordsRead)
      : elements_(std::move(elements)), wordsRead_(wordsRead) {}

  void read(int first, std::span<Word> out) const override {
    if (wordsRead_) *wordsRead_ += static_cast<int>(out.size());
    elements_->read(first, out);
  }

 private:
  Elements elements_;
  int* wordsRead_;
};

}  // namespace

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

Tensor outside(Tensor tensor, int* wordsRead) {
  storeOnHost(*tensor.node, std::make_shared<Outside>(tensor.node->host(), wordsRead));
  return tensor;
}

std::vector<double> valuesOf(const Tensor& tensor) {
  const Buffer& elements = host::evaluate(tensor.node);
  if (tensor.dtype != DType::Float32) return {elements.as().begin(), elements.as().end()};
  return {elements.as<float>().begin(), elements.as<float>().end()};
}

plan::Options optionsFor(std::string_view profile) {
  return {{.targets = 8}, profileNamed(profile)};
}

plan::Problem problemOf(const std::vector<Tensor>& tensors, const plan::Options& options) {
  std::vector<NodeRef> targets;
  for (const Tensor& tensor : tensors) targets.push_back(tensor.node);
  const Subgraph subgraph(targets, &Node::isLeaf);
  return {subgraph, plan::needsOfTargets(subgraph), options};
}

Plan::Plan(const std::vector<Tensor>& tensors, const plan::Options& options)
    : problem(problemOf(tensors, options)), program(makeProgram(problem)) {}

shader::Shader Plan::shaderOf(std::size_t pass) const {
  return generate(*program.passes.at(pass).body);
}

float Plan::microseconds() const {
  float total = 0;
  for (const plan::Pass& pass : program.passes) total += program.costOf(pass).microseconds;
  return total;
}

}  // namespace texel::test
