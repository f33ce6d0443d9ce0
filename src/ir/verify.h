#pragma once

#include <stdexcept>

#include "ir/program.h"

namespace texel::plan {

/// A fault of the planner's, and not of its input.
struct WrongPlan : std::logic_error {
  using std::logic_error::logic_error;
};

/// Throws `WrongPlan` if the program breaks a rule. The error names the step that it has come from,
/// the rule and the pass, and ends in the printed program.
void verify(const Program& program, std::string_view step);

}  // namespace texel::plan
