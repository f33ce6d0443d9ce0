#include "ir/roles.h"
#include "passes/steps.h"

namespace texel::plan {

bool roundActivations(Program& program) {
  const Problem& problem = program.problem;
  if (!program.options().usesHalf) return false;
  const std::vector<Role> roles = rolesIn(problem);
  bool hasRounded = false;
  for (int index = 0; index < problem.size(); ++index) {
    const auto [isFeature, isStatistic, isSensitive] = roles[index];
    Treatment& treatment = program.treatments[index];
    treatment.isRounded = isFeature && !isStatistic && !isSensitive &&
                          problem[index].dtype == DType::Float32 && !problem[index].isPartial;
    hasRounded = hasRounded || (treatment.isRounded && treatment.isRoot);
  }
  return hasRounded;
}

}  // namespace texel::plan
