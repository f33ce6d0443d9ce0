// Constants: what the host derives from an input and uploads. Each is made once, and kept with its
// node.
#pragma once

#include "runtime/device.h"

namespace texel::plan {

StorageRef upload(const Value& constant, const Subgraph& subgraph, Device& device);

/// An upload that has the very bits of all of a node's elements; null if there is none.
StorageRef exactUploadOf(Node& node);

}  // namespace texel::plan
