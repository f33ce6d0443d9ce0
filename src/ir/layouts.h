// How the planner stores each tensor.
#pragma once

#include <optional>

#include "core/layout.h"
#include "shader/limits.h"

namespace texel::plan {

/// The format that holds any value of a dtype.
Format fullFormatOf(DType dtype);

/// The layout of a result that is drawn `tile` rows at a time. Throws if the device has no room.
Layout resultLayout(int size, int rowLength, int tile, Format format, const Limits& limits);

/// The layout of elements that come from the host.
Layout uploadLayout(int size, int rowLength, Format format, const Limits& limits);

/// The layout in which a result can have rows added to its texture, if the device has one.
std::optional<Layout> growingLayout(const Layout& result, const Limits& limits);

/// The lines of such a texture: 16, 24, 32, 48 and so on. As a tensor grows, each of its rows is
/// then copied a few times in all.
int roomyHeight(int rows);

}  // namespace texel::plan
