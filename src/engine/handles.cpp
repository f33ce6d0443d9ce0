#include "engine/handles.h"

#include <bit>

#include "core/error.h"
#include "graph/node.h"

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
  forEachNode(tensor, [](const NodeRef& node) { ++node->handles; });
  tensors_[handle] = std::move(tensor);
  return handle;
}

Tensor Handles::remove(int handle) {
  forEachNode((*this)[handle], [](const NodeRef& node) { --node->handles; });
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

}  // namespace texel
