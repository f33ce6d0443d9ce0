#pragma once

#include <functional>

namespace texel {

/// Long work asks this after each piece, and pauses if it says so. An empty one never does.
using IsTimeUp = std::function<bool()>;

inline bool mustPause(const IsTimeUp& isTimeUp) { return isTimeUp && isTimeUp(); }

}  // namespace texel
