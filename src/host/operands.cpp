#include "host/operands.h"

#include <algorithm>
#include <utility>

#include "host/expression.h"

namespace texel::host {

void Operands::write(Task task) {
  if (const Expression* epilogue = std::exchange(epilogue_, nullptr)) {
    const int unit = size() / task.units;
    const int ownScratch = roundUp(task.scratchWords, 4);
    task.nanoseconds += unit * epilogue->nanoseconds();
    if (task.grain == 0) {
      task.grain = std::min(grainOf(task.nanoseconds), ceilDivide(blockSize, unit));
    }
    task.scratchWords = ownScratch + epilogue->scratchWords();
    task.run = [=, loop = std::move(task.run), out = output()](Range units, Word* scratch) {
      if (loop) loop(units, scratch);
      epilogue->run({units.first * unit, units.end * unit}, out, scratch + ownScratch);
    };
  }
  work.add(std::move(task));
}

void Operands::clear() {
  work.add({.units = size(), .nanoseconds = 0.1, .run = [out = output()](Range range, Word*) {
              std::fill(out + range.first, out + range.end, 0);
            }});
}

void Operands::finish() {
  if (epilogue_) write({.units = size(), .run = nullptr});
}

Task taskOf(Sweep sweep) {
  constexpr double longestWhole = 250'000;
  const int length = sweep.length;
  const bool isLong = length * sweep.nanoseconds > longestWhole;
  return {.units = sweep.lines * length,
          .nanoseconds = sweep.nanoseconds,
          .grain = roundUp(grainOf(sweep.nanoseconds), isLong ? 1 : length),
          .scratchWords = sweep.scratchWords,
          .isSerial = isLong,
          .run = [length, run = std::move(sweep.run)](Range units, Word* scratch) {
            forEachLine(units, length, [&](int line, Range steps) { run(line, steps, scratch); });
          }};
}

}  // namespace texel::host
