#pragma once

#include <vector>

#include "plan/draft.h"

namespace texel::plan {

/// Gives a plan its steps, and its slots their lifetimes. The slots marked in `kept` are needed
/// after the plan. See `makePlan` for `shaders`.
void assemble(Plan& plan, std::vector<Draft> drafts, const std::vector<bool>& kept,
              const Profile& profile, ShaderCache* shaders);

}  // namespace texel::plan
