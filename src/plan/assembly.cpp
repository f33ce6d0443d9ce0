#include "plan/assembly.h"

#include <algorithm>

#include "plan/shader_cache.h"

namespace texel::plan {
namespace {

Step stepOf(Draft& draft, const Profile& profile, ShaderCache* shaders) {
  const shader::Work work = shader::workOf(draft.pass);
  float fetches =
      1 + work.fetches + work.instructions * profile.fetchRate / profile.instructionRate;
  for (const shader::Part& part : draft.pass.parts) {
    if (part.stage) fetches += part.stage->excessFetches();
  }
  Step step{.shader = shaders ? shader::Shader{} : shader::generate(draft.pass, profile),
            .outputs = std::move(draft.outputs),
            .tile = draft.pass.parts[0].tile(),
            .fetches = static_cast<std::int64_t>(fetches),
            .work = work,
            .cost = shader::costOf(draft.pass, profile),
            .nodes = std::move(draft.nodes),
            .ranking = std::move(draft.ranking)};
  if (shaders) shaders->equip(step, draft.pass, profile);
  return step;
}

/// The way from a part's rows to those of a slot that it loads; empty if some step is not known.
std::vector<shader::Reach> reachesOf(const shader::Part& part, int slot) {
  std::vector<shader::Reach> reaches;
  forEachLoad(part, [&](const shader::Term& term, const shader::Operand* operand) {
    const shader::Load& load = term.load;
    if (!load.folded && load.slot != slot) return;
    const auto reach = reachOf(part, load, operand);
    if (!reach) return;
    std::vector rest = load.folded ? reachesOf(*load.folded, slot) : std::vector<shader::Reach>{};
    if (load.folded && rest.empty()) return;
    reaches = std::move(rest);
    reaches.insert(reaches.begin(), *reach);
  });
  return reaches;
}

}  // namespace

void assemble(Plan& plan, std::vector<Draft> drafts, const Profile& profile, ShaderCache* shaders) {
  int previous = none;
  for (Draft& draft : drafts) {
    const shader::Pass& pass = draft.pass;
    const std::vector<int> read = slotsReadBy(pass);
    for (const int output : draft.outputs) {
      Slot& slot = plan.slots[output];
      // No draw can read the texture that it writes, so the new rows must not need the old ones.
      if (slot.grows && std::ranges::count(read, slot.base) != 1) slot.base = none;
    }
    const bool isPlain =
        pass.parts.size() == 1 && !pass.surround && pass.output.mapping == Mapping::Folded;
    Step& step = plan.steps.emplace_back(stepOf(draft, profile, shaders));
    if (isPlain && std::ranges::count(read, previous) == 1) {
      step.reaches = reachesOf(pass.parts[0], previous);
    }
    previous = isPlain ? step.outputs[0] : none;
  }
  dateSlots(plan);
}

void dateSlots(Plan& plan) {
  for (Slot& slot : plan.slots) slot.lastWrite = none;
  for (int number = 0; const Step& step : plan.steps) {
    for (const int output : step.outputs) plan.slots[output].lastWrite = number;
    for (const shader::Binding& sampler : step.shader.samplers) {
      plan.slots[sampler.source].lastUse = number;
    }
    ++number;
  }
  for (Slot& slot : plan.slots) {
    if (slot.kind == Slot::Kind::Result && !slot.isKept && slot.lastWrite == none) {
      slot.kind = Slot::Kind::Unused;
    }
  }
}

}  // namespace texel::plan
