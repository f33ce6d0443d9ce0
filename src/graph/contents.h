#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/buffer.h"
#include "core/compact.h"
#include "core/layout.h"
#include "graph/node_ref.h"

namespace texel {

/// A device's copy of a host node, or of a weight that is derived from it.
struct Upload {
  std::string recipe;  ///< Equal for equal derivations; empty for the node's own elements.
  StorageRef storage;
};

/// Host nodes that a kernel has worked out from constants, and keeps with one of those.
struct Derived {
  std::string recipe;  ///< Names the other constants.
  std::vector<NodeRef> nodes;
};

/// Where a node's elements are.
struct Contents {
  Buffer host;
  std::unique_ptr<Source> external;  ///< In place of `host`, for a large JavaScript array.
  std::vector<Upload> uploads;
  StorageRef result;  ///< Where a device computed it; for an Export, where it is to.
  /// The layout that `result` is to have, once a plan has been made for it but not drawn.
  std::optional<Layout> rehearsed;
  /// Whatever a host loop has made of the elements and wants again, such as a packed matrix.
  std::shared_ptr<void> hostCache;
  std::optional<CompactForm> compact;  ///< Known once a plan has taken the elements as weights.
  std::optional<bool> suitsHalves;     ///< Known once a plan has wanted to round them.
  std::unique_ptr<Derived> derived;
  bool isDerived = false;  ///< It is one of some other node's `derived`, and finite.

  [[nodiscard]] bool isOnHost() const { return host || external; }
  [[nodiscard]] const Source& elements() const {
    return external ? *external : static_cast<const Source&>(host);
  }
};

}  // namespace texel
