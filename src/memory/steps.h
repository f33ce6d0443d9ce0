// The planner's last steps, which decide where values lie.
#pragma once

#include "ir/program.h"

namespace texel::plan {

/// A large temporary that only the next pass reads need never exist as a whole. The two passes take
/// turns: one draws a strip of its rows, and the other all that it can make of those. Longer runs
/// of passes do likewise. Strips are drawn by the programs of the whole, so they cost only draws,
/// and the rows that neighbouring strips both need.
bool cutIntoStrips(Program& program);

/// Buffer assignment. The pool cannot know that a larger texture will soon be asked for, but a plan
/// does. So temporaries whose lives do not overlap take turns in the texture of the largest.
void assignTextures(Program& program);

/// Of the textures that a program has been assigned.
std::int64_t bytesOfTextures(const Program& program);

}  // namespace texel::plan
