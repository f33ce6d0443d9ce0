#pragma once

#include <functional>

namespace texel {

/// Long work asks this after each piece, and pauses if it says so. An empty one never does.
using IsTimeUp = std::function<bool()>;

/// The same for work of many short pieces, which says about how many nanoseconds the last one took.
using IsTimeUpAfter = std::function<bool(double nanoseconds)>;

inline bool mustPause(const IsTimeUp& isTimeUp) { return isTimeUp && isTimeUp(); }

}  // namespace texel
