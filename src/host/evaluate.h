#pragma once

#include <functional>

#include "ir/problem.h"

namespace texel::host {

/// Whether the loops may leave weights in this module's heap, which never shrinks.
enum class Heap : std::uint8_t {
  /// Weights stay, packed as the loops want them: all later work is the host's too.
  Keeps,
  /// Weights are there only while their layer runs: a device will hold them.
  Lends,
};

/// Stores on the host what the `needs` call for, as a device's plan would. No other node changes,
/// and no temporary outlives its last use. A ready node that is not on the host is given to
/// `download` when it is first read, so that such inputs need not all be there at once.
void evaluate(const Subgraph& subgraph, std::span<const plan::Need> needs, Heap heap,
              const std::function<void(Node&)>& download = nullptr);

/// For work that is the host's for good, and of which only one node is wanted. Gives its elements.
const Buffer& evaluate(const NodeRef& node);

/// About how long `evaluate` takes on a laptop's core, with weights that the heap lends room to.
double estimateMicroseconds(const Subgraph& subgraph);

}  // namespace texel::host
