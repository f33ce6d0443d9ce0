#pragma once

#include <span>

#include "plan/fusion.h"

namespace texel::plan {

/// A batch norm's `product` of an `anchor` and its `factors`, which the anchor's weights take over.
struct Scaling {
  int anchor = none;
  int product = none;
  int factors = none;
};

/// Looks for one among the nodes of an anchor's epilogue. Compact weights stay as they are: that
/// saves more than the one fetch which this does.
Scaling findScaling(const Subgraph& subgraph, const std::vector<Role>& roles, int anchor,
                    std::span<const int> epilogue, const Options& options);

}  // namespace texel::plan
