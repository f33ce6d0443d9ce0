// A large value that only the next step reads need never exist as a whole. The two steps take
// turns: one draws a strip of its rows, and the other all that it can make of those. Longer runs of
// steps do likewise. Strips are drawn by the programs of the whole, so they cost only draws, and
// the rows that neighbouring strips both need.
#pragma once

#include <vector>

#include "plan/plan.h"

namespace texel::plan {

/// The plan with strips in place of large values, if the memory that saves is worth the draws. It
/// cuts only the slots that are marked in `passing`.
std::optional<Plan> cutIntoStrips(const Plan& plan, const std::vector<bool>& passing,
                                  const Limits& limits);

}  // namespace texel::plan
