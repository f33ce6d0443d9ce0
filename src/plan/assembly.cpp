#include "plan/assembly.h"

#include <algorithm>

#include "plan/shader_cache.h"

namespace texel::plan {
namespace {

Step stepOf(Draft draft, const Profile& profile, ShaderCache* shaders) {
  const shader::Work work = shader::workOf(draft.pass);
  const float fetches =
      1 + work.fetches + work.instructions * profile.fetchRate / profile.instructionRate;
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

}  // namespace

void assemble(Plan& plan, std::vector<Draft> drafts, const std::vector<bool>& kept,
              const Profile& profile, ShaderCache* shaders) {
  std::vector<Slot>& slots = plan.slots;
  for (Draft& draft : drafts) {
    const int number = static_cast<int>(plan.steps.size());
    for (const int output : draft.outputs) {
      Slot& slot = slots[output];
      slot.lastWrite = number;
      // No draw can read the texture that it writes, so the new rows must not need the old ones.
      if (slot.grows && std::ranges::count(slotsReadBy(draft.pass), slot.base) != 1) {
        slot.base = none;
      }
    }
    const Step& step = plan.steps.emplace_back(stepOf(std::move(draft), profile, shaders));
    for (const shader::Binding& sampler : step.shader.samplers) {
      slots[sampler.source].lastUse = number;
    }
  }
  for (std::size_t i = 0; i < slots.size(); ++i) {
    const bool isNeverWritten =
        slots[i].kind == Slot::Kind::Result && !kept[i] && slots[i].lastWrite == none;
    if (isNeverWritten) slots[i].kind = Slot::Kind::Unused;
  }
}

}  // namespace texel::plan
