#pragma once

namespace texel {

/// Who needs a node. The engine decides by this what to compute, and what to store.
struct Usage {
  int references = 0;  ///< From handles and from other nodes alike.
  int handles = 0;
  bool isVariable = false;
  bool wasFusedAway = false;
};

}  // namespace texel
