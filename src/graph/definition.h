#pragma once

#include <vector>

#include "graph/node_ref.h"
#include "graph/primitive.h"

namespace texel {

/// What a node's value is.
struct Definition {
  Primitive primitive;
  std::vector<NodeRef> inputs;
  DType dtype = DType::Float32;
  int size = 0;
  int rowLength = 1;        ///< What suits the shape that the node was made with.
  const char* kernel = "";  ///< The tfjs kernel that recorded it.
  /// A step on a kernel's way to its outputs, such as the sum in a mean. It keeps all its bits.
  bool isPartial = false;

  template <typename Kind>
  [[nodiscard]] const Kind* as() const {
    return std::get_if<Kind>(&primitive);
  }
  [[nodiscard]] bool isLeaf() const { return as<Leaf>() != nullptr; }
};

}  // namespace texel
