#pragma once

#include <span>
#include <vector>

#include "graph/contents.h"
#include "graph/definition.h"
#include "graph/tensor.h"
#include "graph/usage.h"

namespace texel {

/// One value, which never changes: flat elements, or the recipe for them. Computing a node turns it
/// into a leaf and lets go of its inputs, which is what frees each texture at its last use.
struct Node : Definition, Contents, Usage {
  Node();

  const std::uint64_t serial;  ///< Unlike its address, never that of another node.
  int index = -1;              ///< The place in the `Subgraph` being built.
  Node* nextToDestroy = nullptr;

  [[nodiscard]] bool isHostScalar() const { return size == 1 && host && !isStandIn; }

  void becomeLeaf();
  /// The elements of a node that is on the host, brought into this module's memory if need be.
  const Buffer& hostElements();
};

/// Views stay symbolic, so the work in a view is in its source.
NodeRef workOf(const NodeRef& node);

/// Adds a node to the graph, unless the result would be empty.
Tensor record(Primitive primitive, std::vector<NodeRef> inputs, Shape shape, DType dtype);

/// A leaf with no elements yet: the caller sets `host`, `external` or `result`.
Tensor leaf(Shape shape, DType dtype);

/// Marks the nodes that a kernel has just recorded for its outputs as its own, and counts them.
int claimNewNodes(std::span<const Tensor> outputs, const char* kernel);

}  // namespace texel
