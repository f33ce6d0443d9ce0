#pragma once

#include <vector>

#include "plan/plan.h"

namespace texel::plan {

/// How a node's primitive is to be computed.
struct Choice {
  shader::Stages stages;                   ///< None for a view or an elementwise operator.
  std::shared_ptr<const Ranking> ranking;  ///< None if there was only one way.
  shader::Schedule schedule = {};
};

/// Gives each node that is not ready its tuned schedule, or else the one most like its
/// precedent's, or else the one that costs the least.
std::vector<Choice> chooseSchedules(const Subgraph& subgraph, const std::vector<bool>& stored,
                                    const Options& options, const Decisions* precedent);

}  // namespace texel::plan
