// The tiles and splits that are worth listing as schedules.
#pragma once

#include <string>
#include <vector>

#include "shader/stage.h"

namespace texel::shader {

/// Heights of a tile over that many rows, the tallest first. A taller tile needs fewer fetches for
/// each product, but more registers, and leaves fewer fragments to run side by side.
std::vector<int> tilesFor(int rows, const Context& context);

/// The fewest parts for a sum of `steps` steps, each of which is `turns` turns of inner loops.
int leastParts(int steps, int turns = 1);

/// Adds a schedule with each useful split of a sum of `steps` steps, which each of `fragments`
/// fragments would otherwise run whole. No part is empty.
void addSplits(Schedules& schedules, Schedule schedule, int fragments, int steps,
               const Context& context, int turns = 1);

/// The text of a macro with the parameter `body`: a loop over `counter` that is always unrolled, so
/// that the arrays which it indexes stay in registers.
std::string unrolledLoop(const char* counter, int count, const char* body = "body");

/// Variables called `name0`, `name1` and so on, for what a loop carries from turn to turn. As an
/// array, Direct3D's compiler would keep that in memory, however constant its indices.
struct NamedTexels {
  const char* name;
  int count;

  /// The text of a macro that declares them, each with its parameter `value`.
  [[nodiscard]] std::string declaration() const;
  /// The text of a macro that calls its parameter `body`, a macro, with each in turn, as number
  /// `i`.
  [[nodiscard]] std::string loop() const;
};

}  // namespace texel::shader
