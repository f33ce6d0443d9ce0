#pragma once

#include <vector>

#include "plan/plan.h"

namespace texel::plan {

/// A pass before its shader is written.
struct Draft {
  shader::Pass pass;
  std::vector<int> outputs;  ///< A slot for each part.
  std::vector<int> nodes;
  std::shared_ptr<const Ranking> ranking;

  [[nodiscard]] shader::Sharing sharing() const {
    const shader::Stage* stage = pass.parts[0].stage;
    return stage ? stage->sharing : shader::Sharing::ByRows;
  }
};

/// The slot of each load from a texture.
std::vector<int> slotsReadBy(const shader::Pass& pass);

/// Which rows of one of its loads a part needs, if that is known. See `forEachLoad`.
std::optional<shader::Reach> reachOf(const shader::Part& part, const shader::Load& load,
                                     const shader::Operand* operand);

bool overlap(const std::vector<int>& slots, const std::vector<int>& others);

/// Whether a load gives all of each row one element, that of the row's number.
bool repeatsAlongRows(const shader::Load& load, int rowLength);

/// Whether it needs no more samplers and uniforms than every device has.
bool fitsOneProgram(const shader::Pass& pass);

}  // namespace texel::plan
