// A tensor that is appended to again and again has only its new rows drawn.
#include <algorithm>

#include "ir/layouts.h"
#include "passes/steps.h"

namespace texel::plan {
namespace {

/// The input whose texture a value can grow into; none if it has to be copied.
int baseOf(int index, const Pass& pass, const Program& program, const std::vector<bool>& isTaken) {
  const Value& value = program.values[index];
  if (value.keptRows == 0) return none;
  const int old = program.problem.inputs(value.operation)[0];
  auto [grown, rowCapacity] = program.problem[old].placement;
  grown.size = value.layout.size;
  const int base = program.treatments[old].value;
  // No draw can read the texture that it writes, so the new rows must not need the old ones.
  const bool fits = rowCapacity == roomyHeight(value.layout.rows()) && grown == value.layout &&
                    !isTaken[base] && std::ranges::count(valuesReadBy(*pass.body), base) == 1;
  return fits ? base : none;
}

}  // namespace

bool growInPlace(Program& program) {
  std::vector<bool> isTaken(program.values.size());
  for (Pass& pass : program.passes) {
    std::vector<int> bases;
    for (const int output : pass.outputs) bases.push_back(baseOf(output, pass, program, isTaken));
    if (std::ranges::count(bases, none) > 0) continue;
    for (std::size_t i = 0; i < bases.size(); ++i) {
      program.values[pass.outputs[i]].base = bases[i];
      isTaken[bases[i]] = true;
    }
    pass.rows.first = program.values[pass.outputs[0]].keptRows;
  }
  return std::ranges::count(isTaken, true) > 0;
}

}  // namespace texel::plan
