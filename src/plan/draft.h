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
};

/// The slot of each load from a texture.
std::vector<int> slotsReadBy(const shader::Pass& pass);

/// Whether it needs no more samplers and uniforms than every device has.
bool fitsOneProgram(const shader::Pass& pass);

}  // namespace texel::plan
