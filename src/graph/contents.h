#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/buffer.h"
#include "core/layout.h"

namespace texel {

/// A device's copy of a host node, or of a weight that is derived from it.
struct Upload {
  std::string recipe;  ///< Equal for equal derivations; empty for the node's own elements.
  StorageRef storage;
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

  [[nodiscard]] bool isOnHost() const { return host || external; }
};

}  // namespace texel
