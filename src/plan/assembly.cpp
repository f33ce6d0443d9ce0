#include "plan/assembly.h"

#include "plan/folding.h"
#include "plan/siblings.h"

namespace texel::plan {
namespace {

Step stepOf(Draft draft, const Profile& profile) {
  const shader::Work work = shader::workOf(draft.pass);
  const float fetches =
      1 + work.fetches + work.instructions * profile.fetchRate / profile.instructionRate;
  return {.shader = shader::generate(draft.pass, profile),
          .outputs = std::move(draft.outputs),
          .tile = draft.pass.parts[0].tile(),
          .fetches = static_cast<std::int64_t>(fetches),
          .work = work,
          .cost = shader::costOf(draft.pass, profile),
          .nodes = std::move(draft.nodes),
          .ranking = std::move(draft.ranking)};
}

}  // namespace

Plan assemble(std::vector<Slot> slots, std::vector<Draft> drafts, const std::vector<bool>& kept,
              const Options& options) {
  if (options.fuses) {
    drafts =
        foldPasses(joinSiblings(std::move(drafts), options.limits.targets), kept, options.profile);
  }
  std::vector<Step> steps;
  for (Draft& draft : drafts) {
    const int number = static_cast<int>(steps.size());
    const Step& step = steps.emplace_back(stepOf(std::move(draft), options.profile));
    for (const int output : step.outputs) slots[output].lastWrite = number;
    for (const shader::Binding& sampler : step.shader.samplers) {
      slots[sampler.source].lastUse = number;
    }
  }
  for (std::size_t i = 0; i < slots.size(); ++i) {
    const bool isNeverWritten =
        slots[i].kind == Slot::Kind::Result && !kept[i] && slots[i].lastWrite == none;
    if (isNeverWritten) slots[i].kind = Slot::Kind::Unused;
  }
  return {std::move(slots), std::move(steps)};
}

}  // namespace texel::plan
