#pragma once

#include <span>

#include "core/dtype.h"

namespace texel::host {

/// Makes a word of each of the unsigned bytes that fill the last quarter of `words`.
void widenBytes(std::span<Word> words);

}  // namespace texel::host
