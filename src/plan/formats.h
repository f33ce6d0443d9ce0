// Which values may lose bits under `Options::usesHalf`.
#pragma once

#include <vector>

#include "plan/plan.h"

namespace texel::plan {

/// The format in which each node would be stored. Halves are for the large values that pass from an
/// activation to the next product. All else keeps its bits: inputs, results, statistics, the sums
/// that residual connections carry, and what goes into or comes out of a function such as `exp`.
std::vector<Format> chooseFormats(const Subgraph& subgraph, const Options& options);

}  // namespace texel::plan
