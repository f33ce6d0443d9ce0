// Small passes cost a GPU more to start than to run. Those that work on the same elements, such as
// the three updates of Adam, a softmax's maximum and sum, or a token's query, key and value, become
// the parts of one pass.
#pragma once

#include <vector>

#include "plan/draft.h"

namespace texel::plan {

/// Moves each pass that can be into an earlier one, which then has up to `targets` outputs.
std::vector<Draft> joinSiblings(std::vector<Draft> drafts, int targets);

}  // namespace texel::plan
