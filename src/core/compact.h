// tfjs widens a model's float16 or integer weights as it loads them. This finds what they were.
#pragma once

#include "core/buffer.h"
#include "core/encoding.h"

namespace texel {

struct CompactForm {
  Format format = Format::Float32;
  Grid grid = {};
};

/// The smallest format that holds these floats: exactly, or on a grid of which each is the nearest
/// float to some level.
CompactForm findCompactForm(const Source& floats, int size);

/// Whether float16 keeps the digits of these floats: none overflows, and not all are tiny.
bool isInRangeOfHalves(const Source& floats, int size);

}  // namespace texel
