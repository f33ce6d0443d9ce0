// The one function by which the planner compares ways of doing things, and the counts that it
// takes.
#pragma once

#include "shader/pass.h"
#include "shader/profile.h"

namespace texel::shader {

struct Cost {
  float microseconds = 0;      ///< Each time that it runs.
  float linkMicroseconds = 0;  ///< Once, if its program is new.

  /// What the link adds to one run, since a program is run many times.
  [[nodiscard]] float linkShare() const;
};

/// Of a stage with nothing fused to it.
Cost costOf(const Stage& stage, const Profile& profile);
/// Of that many rows of its output.
Cost costOf(const Pass& pass, int rows, const Profile& profile);

/// Of one fragment, with all that is fused to the stage.
Work workOf(const Part& part);
Work workOf(const Pass& pass);

}  // namespace texel::shader
