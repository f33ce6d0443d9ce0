#include "engine/handles.h"

#include <bit>

#include "core/error.h"
#include "graph/subgraph.h"

namespace texel {

Handles::~Handles() {
  for (const Tensor& tensor : tensors_) {
    if (tensor.node) forEachNode(tensor, [](const NodeRef& node) { --node->handles; });
  }
}

int Handles::add(Tensor tensor) {
  if (free_.empty()) {
    // Room for every number, so that a full heap cannot stop `remove`.
    free_.reserve(std::bit_ceil(tensors_.size()));
    tensors_.emplace_back();
    free_.push_back(static_cast<int>(tensors_.size()) - 1);
  }
  const int handle = free_.back();
  free_.pop_back();
  forEachNode(tensor,
              [&](const NodeRef& node) { elements_ += node->handles++ == 0 ? node->size : 0; });
  tensors_[handle] = std::move(tensor);
  return handle;
}

Tensor Handles::remove(int handle) {
  forEachNode((*this)[handle],
              [&](const NodeRef& node) { elements_ -= --node->handles == 0 ? node->size : 0; });
  free_.push_back(handle);
  return std::exchange(tensors_[handle], {});
}

bool Handles::contains(int handle) const {
  return handle > 0 && handle < std::ssize(tensors_) && tensors_[handle].node;
}

const Tensor& Handles::operator[](int handle) const {
  require(contains(handle), "an input tensor is disposed");
  return tensors_[handle];
}

std::vector<NodeRef> Handles::nodes() const {
  std::vector<NodeRef> nodes;
  for (const Tensor& tensor : tensors_) {
    if (tensor.node) forEachNode(tensor, [&](const NodeRef& node) { nodes.push_back(node); });
  }
  return nodes;
}

bool isLost(const Tensor& tensor) {
  const std::array nodes{tensor.node, tensor.imaginary ? tensor.imaginary : tensor.node};
  const Subgraph subgraph(nodes, &Node::isLeaf);
  for (int index = 0; index < subgraph.size(); ++index) {
    if (subgraph[index].isLost()) return true;
  }
  return false;
}

}  // namespace texel
