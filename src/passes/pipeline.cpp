#include "passes/pipeline.h"

#include "ir/verify.h"
#include "memory/steps.h"
#include "passes/partition.h"
#include "passes/steps.h"

namespace texel::plan {
namespace {

void partition(Program& program) {
  const std::vector<bool> isRoot = findRoots(program.problem, program.treatments);
  for (int index = 0; index < program.problem.size(); ++index) {
    program.treatments[index].isRoot = isRoot[index];
    const Operation& operation = program.problem[index];
    if (!isRoot[index] && !operation.isInput()) program.applied.add(Optimization::Fusion);
  }
}

/// The values that are stored anyway, and may yet be asked for, become exports too.
void exportHeldValues(Program& program) {
  const std::vector<Lifetime> lifetimes = lifetimesIn(program);
  std::vector<bool> isStored;
  for (const Treatment& treatment : program.treatments) {
    isStored.push_back(treatment.isRoot && lifetimes[treatment.value].lastWrite != none);
  }
  const std::vector<bool> isExport = findExports(program.problem, isStored);
  for (int index = 0; index < program.problem.size(); ++index) {
    if (isExport[index]) program.values[program.treatments[index].value].kind = Value::Kind::Export;
  }
}

/// Makes a step of one that can be turned off.
template <Optimization Switch, bool (*Run)(Program&)>
void optional(Program& program) {
  if (program.options().allows(Switch) && Run(program)) program.applied.add(Switch);
}

struct Step {
  const char* name;
  void (*run)(Program&);
};

using enum Optimization;

constexpr Step pipeline[] = {
    {"choose schedules", chooseSchedules},
    {"partition", partition},
    {"round activations", optional<HalfActivations, roundActivations>},
    {"lower", lower},
    {"fuse horizontally", optional<HorizontalFusion, fuseHorizontally>},
    {"inline", inlinePasses},
    // From here on no step changes a shader, so what is held or has room needs no other programs.
    {"export held values", exportHeldValues},
    {"grow in place", optional<Growth, growInPlace>},
    {"cut into strips", optional<Strips, cutIntoStrips>},
    {"assign textures", assignTextures},
};

}  // namespace

Pipeline::Pipeline(const Problem& problem, const Decisions* precedent)
    : program{problem, precedent, std::vector<Treatment>(problem.size()),
              precedent ? *precedent : Decisions(problem.size())} {
  if (precedent) program.applied.add(Precedents);
}

bool Pipeline::isDone() const { return next_ == std::size(pipeline); }

std::string_view Pipeline::runStep() {
  const auto& [name, run] = pipeline[next_++];
  run(program);
  if (program.options().verifies) verify(program, name);
  return name;
}

Program makeProgram(const Problem& problem, const Decisions* precedent, const StepWatcher& watch) {
  Pipeline steps(problem, precedent);
  while (!steps.isDone()) {
    const std::string_view name = steps.runStep();
    if (watch) watch(name, steps.program);
  }
  return std::move(steps.program);
}

}  // namespace texel::plan
