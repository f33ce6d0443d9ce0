#pragma once

#include <functional>

#include "ir/program.h"

namespace texel::plan {

/// Sees the program after each step that has run.
using StepWatcher = std::function<void(std::string_view step, const Program& program)>;

/// Takes a problem through the steps, one at a time. It refers to the problem and the precedent.
class Pipeline {
 public:
  Pipeline(const Problem& problem, const Decisions* precedent);

  [[nodiscard]] bool isDone() const;
  /// Gives the name of the step.
  std::string_view runStep();

  Program program;

 private:
  std::size_t next_ = 0;
};

/// Takes a problem through all steps. The program refers to the problem and the precedent.
Program makeProgram(const Problem& problem, const Decisions* precedent = nullptr,
                    const StepWatcher& watch = nullptr);

}  // namespace texel::plan
