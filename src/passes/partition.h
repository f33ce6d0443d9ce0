// The one fuser, for a device and for the host alike.
#pragma once

#include "ir/program.h"

namespace texel::plan {

/// Cuts a problem into groups, and gives the operations that end one: the roots. A group is an
/// elementwise expression over loads and over the result of at most one anchor. The `treatments`
/// say which operands an anchor's stages can compute as they read; with none, all are stored.
std::vector<bool> findRoots(const Problem& problem, std::span<const Treatment> treatments = {});

/// Which of the stored operations outlive the job: those that are needed or held, and those to
/// which the recipe of a held one leads.
std::vector<bool> findExports(const Problem& problem, const std::vector<bool>& isStored);

}  // namespace texel::plan
