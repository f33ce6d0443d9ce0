// What each value of a problem is to a network, which decides whether halves will do for it.
#pragma once

#include <vector>

#include "ir/problem.h"

namespace texel::plan {

struct Role {
  /// It comes from an activation by tame steps, so it has the modest range of a trained layer.
  bool isFeature = false;
  /// It comes from a reduction, and is no image again yet. Its error would be the same for all the
  /// elements that it stands for, so no later sum would average it.
  bool isStatistic = false;
  /// It is for use beyond the job, or stands next to a function such as `exp` or a comparison. That
  /// goes back as far as a product, whose sum averages its inputs' errors.
  bool isSensitive = false;
};

/// One for each operation.
std::vector<Role> rolesIn(const Problem& problem);

}  // namespace texel::plan
