#include "shader/tiling.h"

#include <algorithm>

#include "core/shape.h"
#include "core/text.h"

namespace texel::shader {

int chooseTile(int rows, int rowLength, const Context& context) {
  if (rows == 1) return 1;
  const bool fillsDevice =
      ceilDivide(rows, 8) * ceilDivide(rowLength, 4) >= context.profile.busyFragments;
  // A device that a few fragments fill keeps to one tile, and so to fewer programs.
  const bool isTall = rows > 4 && (fillsDevice || context.profile.busyFragments <= 64);
  return std::min(isTall ? 8 : 4, context.limits.targets);
}

int chooseParts(int fragments, int steps, int shortest, const Context& context) {
  // Drivers cut a loop short after some 65,000 turns, and a long float sum loses digits.
  constexpr int longest = 4096;
  const int wanted = std::min(context.profile.busyFragments / fragments, steps / shortest);
  const int parts = std::max({wanted, ceilDivide(steps, longest), 1});
  return ceilDivide(steps, ceilDivide(steps, parts));
}

std::string unrolledLoop(const char* counter, int count) {
  std::string loop;
  for (int i = 0; i < count; ++i) append(loop, "{ const int ", counter, " = ", i, "; body; } ");
  return loop;
}

}  // namespace texel::shader
