#pragma once

#include <vector>

#include "graph/tensor.h"

namespace texel {

/// The tensors that JavaScript holds, by number. Each node counts its handles apart from its users.
class Handles {
 public:
  Handles() = default;
  Handles(const Handles&) = delete;
  Handles& operator=(const Handles&) = delete;
  ~Handles();

  /// The number is never 0.
  int add(Tensor tensor);
  /// The number that `add` will give.
  [[nodiscard]] int next() const {
    return free_.empty() ? static_cast<int>(tensors_.size()) : free_.back();
  }
  Tensor remove(int handle);
  [[nodiscard]] bool contains(int handle) const;
  [[nodiscard]] const Tensor& operator[](int handle) const;
  /// One for each handle, or two if it is complex.
  [[nodiscard]] std::vector<NodeRef> nodes() const;
  /// Of the nodes that have a handle, as if all were stored.
  [[nodiscard]] std::int64_t bytes() const { return elements_ * std::int64_t{sizeof(Word)}; }

 private:
  std::vector<Tensor> tensors_{1};
  std::vector<int> free_;
  std::int64_t elements_ = 0;
};

/// Calls `visit` with a tensor's node, or with both if it is complex.
void forEachNode(const Tensor& tensor, const auto& visit) {
  visit(tensor.node);
  if (tensor.imaginary) visit(tensor.imaginary);
}

/// Whether its elements, or some that it is to be computed from, went with a device.
bool isLost(const Tensor& tensor);

}  // namespace texel
