// A tensor that is appended to again and again, as a decoder's cache of keys and values is.
#pragma once

#include <span>

#include "graph/tensor.h"

namespace texel {

/// As `concat`. From the second time that a tensor grows, its node has one row for each step of the
/// axis, and the result is a view of that. A device then only has to add rows to a texture.
Tensor concatOrGrow(std::span<const Tensor> parts, int axis);

}  // namespace texel
