#include "shader/tiling.h"

#include <algorithm>

#include "core/shape.h"
#include "core/text.h"

namespace texel::shader {

std::vector<int> tilesFor(int rows, const Context& context) {
  int tallest = std::min(context.limits.targets, context.profile.targets);
  while (tallest >= 2 * rows) tallest /= 2;
  if (tallest > 2) return {tallest, tallest / 2, 1};
  return tallest == 2 ? std::vector{2, 1} : std::vector{1};
}

int leastParts(int steps, int turns) {
  // Drivers cut a loop short after some 65,000 turns, and a long float sum loses digits.
  constexpr int longest = 4096;
  return ceilDivide(steps, std::max(longest / turns, 1));
}

void addSplits(Schedules& schedules, Schedule schedule, int fragments, int steps,
               const Context& context, int turns) {
  constexpr int shortest = 8;  // A shorter part is mostly its prologue.
  for (int parts = leastParts(steps, turns);; parts *= 2) {
    schedule.parts = ceilDivide(steps, ceilDivide(steps, parts));
    schedules.push_back(schedule);
    const bool fillsDevice = fragments >= ceilDivide(context.profile.busyFragments, parts);
    if (fillsDevice || 2 * parts > steps || steps / parts < ceilDivide(2 * shortest, turns)) return;
  }
}

std::string unrolledLoop(const char* counter, int count, const char* body) {
  std::string loop;
  for (int i = 0; i < count; ++i) {
    append(loop, "{ const int ", counter, " = ", i, "; ", body, "; } ");
  }
  return loop;
}

std::string NamedTexels::declaration() const {
  std::string declared;
  for (int i = 0; i < count; ++i) append(declared, i == 0 ? "Texel " : ", ", name, i, " = value");
  return declared;
}

std::string NamedTexels::loop() const {
  std::string calls;
  for (int i = 0; i < count; ++i) append(calls, "{ const int i = ", i, "; body(", name, i, "); } ");
  return calls;
}

}  // namespace texel::shader
