#pragma once

#include <vector>

#include "plan/draft.h"

namespace texel::plan {

/// Gives a plan its steps. See `makePlan` for `shaders`.
void assemble(Plan& plan, std::vector<Draft> drafts, const Profile& profile, ShaderCache* shaders);

/// Gives each slot the numbers of the last steps that write and read it.
void dateSlots(Plan& plan);

}  // namespace texel::plan
