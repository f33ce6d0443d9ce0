#pragma once

#include <vector>

#include "graph/subgraph.h"
#include "host/heap.h"

namespace texel::host {

/// Turns the targets, and the nodes marked in `stored`, into leaves with their elements on the
/// host. Any other node may be fused away, and then keeps its recipe. The ready nodes must be on
/// the host.
void evaluate(const Subgraph& subgraph, const std::vector<bool>& stored, Heap heap);

/// For work that is the host's for good, and of which only the targets are wanted.
void evaluate(const Subgraph& subgraph);

/// About how long `evaluate` takes on a laptop's core, with weights that the heap lends room to.
double estimateMicroseconds(const Subgraph& subgraph);

}  // namespace texel::host
