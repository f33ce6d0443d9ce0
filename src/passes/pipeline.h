#pragma once

#include <functional>

#include "ir/program.h"

namespace texel::plan {

/// Sees the program after each step that has run.
using StepWatcher = std::function<void(std::string_view step, const Program& program)>;

/// Takes a problem through all steps. The program refers to the problem and the precedent.
Program makeProgram(const Problem& problem, const Decisions* precedent = nullptr,
                    const StepWatcher& watch = nullptr);

}  // namespace texel::plan
