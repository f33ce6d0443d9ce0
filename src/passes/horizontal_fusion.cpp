#include <algorithm>

#include "passes/steps.h"

namespace texel::plan {
namespace {

using shader::Part;
using shader::Sharing;
using shader::Term;

/// More parts would make programs that few passes share.
constexpr int maxParts = 4;
/// Computing a value much earlier than it is needed would keep its texture for longer.
constexpr int furthestMove = 8;

bool suitEachOther(const shader::Pass& a, const shader::Pass& b) {
  if (a.sharing() != b.sharing() || a.output != b.output) return false;
  return a.sharing() == Sharing::ByRows ||
         structureOf(*a.parts[0].stage) == structureOf(*b.parts[0].stage);
}

/// Whether a load from the pass's own output gives each fragment only what that fragment wrote.
bool staysInFragment(const shader::Load& load, const shader::Operand* operand) {
  return operand ? repeatsAlongRows(load, operand->rowLength) : load.view.isPrefix();
}

bool tryToJoin(Pass& earlier, const Pass& later, const Program& program) {
  shader::Pass& body = *earlier.body;
  const int keptRows = program.values[later.outputs[0]].keptRows;
  if (!suitEachOther(body, *later.body) ||
      program.values[earlier.outputs[0]].keptRows != keptRows ||
      std::ssize(earlier.outputs) >= std::min(program.options().limits.targets, maxParts)) {
    return false;
  }
  Part part = later.body->parts[0];
  // Keys and values grow side by side.
  bool isRelated = keptRows > 0 || overlap(valuesReadBy(body), valuesReadBy(*later.body));
  bool isPossible = true;
  forEachLoad(part, [&](Term& term, const shader::Operand* operand) {
    const auto output = std::ranges::find(earlier.outputs, term.load.value);
    if (output == earlier.outputs.end()) return;
    isRelated = true;
    isPossible =
        isPossible && body.sharing() == Sharing::ByRows && staysInFragment(term.load, operand);
    term = {operand ? Term::Kind::PartElement : Term::Kind::PartTexel, term.dtype,
            static_cast<int>(output - earlier.outputs.begin())};
  });
  if (!isRelated || !isPossible) return false;
  body.parts.push_back(std::move(part));
  if (!fitsOneProgram(body)) {
    body.parts.pop_back();
    return false;
  }
  earlier.outputs.push_back(later.outputs[0]);
  earlier.operations.insert(earlier.operations.end(), later.operations.begin(),
                            later.operations.end());
  return true;
}

/// Looks back as far as the last pass whose result this one needs.
bool joinAnEarlierOne(const Pass& pass, Program& program) {
  if (pass.body->sharing() == Sharing::None) return false;
  const std::vector<int> needed = valuesReadBy(*pass.body);
  for (int back = 1; back <= furthestMove && back <= std::ssize(program.passes); ++back) {
    Pass& other = program.passes[program.passes.size() - back];
    if (tryToJoin(other, pass, program)) return true;
    if (overlap(other.outputs, needed)) break;
  }
  return false;
}

}  // namespace

bool fuseHorizontally(Program& program) {
  std::vector<Pass> passes = std::exchange(program.passes, {});
  for (Pass& pass : passes) {
    if (!joinAnEarlierOne(pass, program)) program.passes.push_back(std::move(pass));
  }
  return program.passes.size() < passes.size();
}

}  // namespace texel::plan
