// The one function by which the planner compares ways of doing things, and the counts that it
// takes.
#pragma once

#include "shader/pass.h"
#include "shader/profile.h"

namespace texel::shader {

/// The most `Work::length` that fusing may give a program. Direct3D's compiler inlines every call,
/// and takes time by about the square of the result: 1.5 s for a length of 2000, and 9 s for 4200.
inline constexpr float longestProgram = 3000;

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

/// What one texel of an operator adds to a program's length.
float lengthOf(Operator op);
/// The same, at the most, for a load from a texture of which only the view is known yet.
float lengthOf(const View& view);
/// How many copies a stage's program has of whatever computes an operand.
float placesOf(const Operand& operand, const Stage& stage);

}  // namespace texel::shader
