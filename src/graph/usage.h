#pragma once

namespace texel {

/// Who needs a node. The engine decides by this what to compute, and what to store.
struct Usage {
  int references = 0;  ///< From handles and from other nodes alike.
  int handles = 0;
  bool isVariable = false;
  bool wasFusedAway = false;
  /// The host computed it in the device's place. Kernels and plans must treat it as the device's,
  /// or they would differ from those of later frames.
  bool isStandIn = false;
};

}  // namespace texel
