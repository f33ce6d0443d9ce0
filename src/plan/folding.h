// A pass whose result only one other reads can be folded into that one, which then computes each
// texel as it reads it. That saves a draw and a texture, and repeats work if a texel is read twice.
// A row's statistics, such as its mean and variance, are computed once in each fragment instead.
#pragma once

#include <vector>

#include "plan/draft.h"

namespace texel::plan {

/// Folds passes wherever that costs less. One whose slot is kept stays.
/// The plan's decisions learn what was folded. If they `areTaken` already, they say what is to be.
std::vector<Draft> foldPasses(std::vector<Draft> drafts, Plan& plan, const Profile& profile,
                              bool areTaken);

}  // namespace texel::plan
