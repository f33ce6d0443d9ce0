// Concats that move little or nothing, because passes write regions of one value.
#include <algorithm>

#include "ir/layouts.h"
#include "passes/steps.h"

namespace texel::plan {
namespace {

/// The concat whose value a pass writes, if it does no more.
const Concat* concatOf(const Program& program, int value) {
  const int operation = program.values[value].operation;
  const bool isItsOwn = operation != none && program.treatments[operation].value == value;
  return isItsOwn ? program.problem[operation].as<Concat>() : nullptr;
}

/// For when some values have been given other layouts.
void updateLoads(Program& program) {
  for (const Pass& pass : program.passes) {
    forEachLoad(pass.body->parts[0], [&](shader::Term& term, auto) {
      term.load.layout = program.values[term.load.value].layout;
    });
  }
}

/// The passes of a concat's inputs, if nothing else needs their results.
std::vector<Pass*> writersOf(int concat, Program& program, std::span<const Lifetime> lifetimes) {
  std::vector<Pass*> writers;
  for (const int input : program.problem.inputs(concat)) {
    const Operation& operation = program.problem[input];
    const Treatment& treatment = program.treatments[input];
    if (!treatment.isRoot || operation.mustBeStored() || operation.uses > 1) return {};
    writers.push_back(&program.passes[lifetimes[treatment.value].lastWrite]);
  }
  return writers;
}

bool writeSideBySide(const Pass& concat, std::span<Pass* const> writers, Program& program) {
  const Layout& flat = concat.body->output;
  const int tile = writers[0]->body->tile();
  const Layout whole =
      resultLayout(flat.size, flat.rowLength, tile, flat.format, program.options().limits);
  const shader::Cost copying = program.costOf(concat);
  float saved = copying.microseconds + copying.linkShare();
  std::vector<Pass> passes;
  for (int column = 0; const Pass* writer : writers) {
    const Layout& own = writer->body->output;
    const shader::Stage* stage = writer->body->parts[0].stage;
    const bool isTiled = stage && stage->form == shader::Form::Tile && stage->tile == tile;
    if (!isTiled || column % 4 != 0 || own.size != whole.rows() * own.rowLength ||
        own.layers != whole.layers || own.format != whole.format) {
      return false;
    }
    Pass& pass = passes.emplace_back(*writer);
    pass.body =
        std::make_shared<shader::Pass>(shader::Pass{writer->body->parts, whole, 0, column / 4});
    pass.outputs = concat.outputs;
    pass.operations.push_back(concat.operations.back());
    saved += program.costOf(*writer).microseconds - program.costOf(pass).microseconds;
    column += own.rowLength;
  }
  if (saved <= 0) return false;
  program.values[concat.outputs[0]].layout = whole;
  for (std::size_t i = 0; i < writers.size(); ++i) *writers[i] = std::move(passes[i]);
  return true;
}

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

bool concatInPlace(Program& program) {
  const std::vector<Lifetime> lifetimes = lifetimesIn(program);
  for (Pass& pass : program.passes) {
    const Value& value = program.values[pass.outputs[0]];
    const Concat* concat = concatOf(program, pass.outputs[0]);
    if (!concat || concat->grows || value.layout.rows() != concat->rows ||
        value.layout.size != concat->rows * value.layout.rowLength) {
      continue;
    }
    const std::vector<Pass*> writers = writersOf(value.operation, program, lifetimes);
    const auto isGone = [](const Pass* writer) { return !writer->body; };
    if (writers.empty() || std::ranges::any_of(writers, isGone)) continue;
    if (writeSideBySide(pass, writers, program)) pass.body = nullptr;
  }
  if (std::erase_if(program.passes, [](const Pass& pass) { return !pass.body; }) == 0) return false;
  updateLoads(program);
  return true;
}

void leaveRoomToGrow(Program& program) {
  if (!program.options().allows(Optimization::Growth)) return;
  for (const Pass& pass : program.passes) {
    Value& value = program.values[pass.outputs[0]];
    const Concat* concat = concatOf(program, pass.outputs[0]);
    const auto layout = concat && concat->grows
                            ? growingLayout(value.layout, program.options().limits)
                            : std::nullopt;
    if (!layout) continue;
    pass.body->output = value.layout = *layout;
    const int old = program.problem.inputs(value.operation)[0];
    value.keptRows = program.problem[old].size / layout->rowLength;
  }
  updateLoads(program);
}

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
