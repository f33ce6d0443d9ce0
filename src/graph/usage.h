#pragma once

#include <cstdint>
#include <memory>

namespace texel {

/// Whether a value that a plan computes on its way is needed afterwards, as far as is known.
enum class Demand : std::uint8_t { Unknown, Watched, Unwanted, Wanted };

/// Who needs a node. The engine decides by this what to compute, and what to store.
struct Usage {
  int references = 0;  ///< From handles and from other nodes alike.
  int handles = 0;
  bool isVariable = false;
  bool wasFusedAway = false;
  /// The host computed it in the device's place. Kernels and plans must treat it as the device's,
  /// or they would differ from those of later frames.
  bool isStandIn = false;
  /// Shared with the nodes that had its place in the other runs of a plan.
  std::shared_ptr<Demand> demand;
};

}  // namespace texel
