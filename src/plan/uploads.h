#pragma once

#include "plan/plan.h"

namespace texel::plan {

/// The texture of an `Upload` slot. It is made once, and then kept with the host node.
StorageRef uploaded(const Slot& slot, const Subgraph& subgraph, Device& device);

}  // namespace texel::plan
