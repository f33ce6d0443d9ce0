// The modules that the build makes of host/loops/wide_tiles.cpp and depthwise_tiles.cpp.
#pragma once

#include <span>

namespace texel::bindings {

std::span<const unsigned char> wideTiles();
std::span<const unsigned char> depthwiseTiles();

}  // namespace texel::bindings
