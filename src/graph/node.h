#pragma once

#include <span>
#include <vector>

#include "graph/definition.h"
#include "graph/derivatives.h"
#include "graph/residence.h"
#include "graph/tensor.h"
#include "graph/usage.h"

namespace texel {

/// One value, which never changes: flat elements, or the recipe for them. Storing its elements
/// turns a node into a leaf and lets go of its inputs, which is what frees them.
struct Node : Definition, Residence, Usage {
  explicit Node(Definition definition = {});

  const std::uint64_t serial;  ///< Counts up, and unlike its address is never that of another node.
  int index = -1;              ///< The place in the `Subgraph` being built.
  Node* nextToDestroy = nullptr;

  [[nodiscard]] bool isHostScalar() const { return size == 1 && isAtHand(); }
  /// Whether it is computed, or a job that waits has promised to compute it.
  [[nodiscard]] bool isSettled() const { return isLeaf() || isPromised(); }
  /// Whether its only copy went with a device.
  [[nodiscard]] bool isLost() const { return isLeaf() && !host() && !device(); }
  Derivatives& derivatives();

 private:
  std::unique_ptr<Derivatives> derivatives_;
};

/// What to say of a node that is lost.
inline constexpr auto dataIsGone =
    "the data of a tensor is gone: the WebGL context was lost after it was computed, or the driver "
    "refused to draw it";

/// Views stay symbolic, so the work in a view is in its source.
NodeRef workOf(const NodeRef& node);

/// Adds a node to the graph, unless the result would be empty.
Tensor record(Primitive primitive, std::vector<NodeRef> inputs, Shape shape, DType dtype);

/// A leaf with no elements yet: the caller stores them.
Tensor leaf(Shape shape, DType dtype);

/// Marks the nodes that a kernel has just recorded for its outputs as its own, and counts them.
int claimNewNodes(std::span<const Tensor> outputs, const char* kernel);

}  // namespace texel
