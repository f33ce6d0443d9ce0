#pragma once

#include <vector>

#include "plan/draft.h"

namespace texel::plan {

/// Joins and folds the passes that can be, and writes their shaders. The slots marked in `kept` are
/// needed after the plan.
Plan assemble(std::vector<Slot> slots, std::vector<Draft> drafts, const std::vector<bool>& kept,
              const Options& options);

}  // namespace texel::plan
