#pragma once

#include <span>

namespace texel::bindings {

/// The module that the build makes of host/loops/wide_tiles.cpp.
std::span<const unsigned char> relaxedTiles();

}  // namespace texel::bindings
