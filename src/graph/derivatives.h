#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/compact.h"
#include "core/layout.h"
#include "graph/node_ref.h"

namespace texel {

/// What has been worked out from a node's elements on the host, and is wanted again. All of it can
/// be made anew.
struct Derivatives {
  /// A device's copy of the elements, or of a constant that is derived from them.
  struct Upload {
    std::string derivation;  ///< Equal for equal ones; empty for the node's own elements.
    StorageRef storage;
  };

  /// A batch norm's factors and shifts, which are kept with its variance.
  struct Norm {
    std::string recipe;  ///< Names the other parameters.
    std::vector<NodeRef> nodes;
  };

  std::vector<Upload> uploads;
  Norm norm;
  std::shared_ptr<void> packed;        ///< As a host loop reads them, such as a matrix in panels.
  std::optional<CompactForm> compact;  ///< Known once a plan has taken the elements as weights.
  std::optional<bool> suitsHalves;     ///< Known once a plan has wanted to round them.
};

}  // namespace texel
