#include "host/evaluate.h"

#include "host/interpreter.h"

namespace texel::host {

Evaluation::Evaluation(const Subgraph& subgraph, std::span<const plan::Need> needs, Heap heap,
                       const Fetch& download)
    : interpreter_(std::make_unique<Interpreter>(subgraph, needs, heap)) {
  while (interpreter_->bindNext(subgraph, download)) {
  }
}

Evaluation::Evaluation(Evaluation&&) noexcept = default;
Evaluation& Evaluation::operator=(Evaluation&&) noexcept = default;
Evaluation::~Evaluation() = default;

bool Evaluation::advance(const IsTimeUpAfter& isTimeUp) { return interpreter_->advance(isTimeUp); }

void Evaluation::store() { interpreter_->store(); }

void evaluate(const Subgraph& subgraph, std::span<const plan::Need> needs, Heap heap,
              const Fetch& download) {
  Interpreter interpreter(subgraph, needs, heap);
  const IsTimeUpAfter never = [](double /*nanoseconds*/) { return false; };
  while (interpreter.bindNext(subgraph, download)) {
    interpreter.advance(never);
    interpreter.store();
  }
}

const Buffer& evaluate(const NodeRef& node) {
  const Subgraph subgraph({&node, 1}, &Node::isLeaf);
  evaluate(subgraph, plan::needsOfTargets(subgraph), Heap::Keeps);
  return bringOntoHeap(*node);
}

}  // namespace texel::host
