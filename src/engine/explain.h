#pragma once

#include <string>

#include "runtime/executable.h"

namespace texel {

/// A dispatch that is about to be drawn, as the JSON of js/tools/explain.ts's `Pass`, less its
/// times.
std::string describe(const plan::Executable& plan, const plan::Dispatch& dispatch,
                     const Subgraph& subgraph);

}  // namespace texel
