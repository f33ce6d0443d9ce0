// The pool cannot know that a larger texture will soon be asked for, but a plan does. So values
// that are gone within the plan share the texture of the largest among them, which is called their
// room.
#pragma once

#include "plan/plan.h"

namespace texel::plan {

/// Sets `Slot::room`, for the slots that are drawn alone and not kept. Gives the bytes of all
/// rooms.
std::int64_t assignRooms(Plan& plan, const Limits& limits);

}  // namespace texel::plan
