#include "runtime/plan_cache.h"

#include <algorithm>

#include "passes/pipeline.h"

namespace texel::plan {

struct PlanCache::Entry {
  Executable plan;
  std::shared_ptr<const void> tuning;  ///< Its address is in the keys.
  Key family;                          ///< Equal for problems that differ only in their sizes.
  std::vector<int> sizes;              ///< Of each operation.
  /// What the plan took when its decisions were last weighed against all others.
  float weighedMicroseconds = 0;

  [[nodiscard]] std::size_t bytes() const {
    constexpr std::size_t bytesPerDispatch = 768;
    constexpr std::size_t bytesPerOperation = 24;
    return plan.dispatches.size() * bytesPerDispatch + sizes.size() * bytesPerOperation;
  }
};

/// A plan that is being made.
struct PlanCache::Draft {
  Key key;
  Problem problem;
  Key family;
  std::vector<int> sizes;
  std::shared_ptr<const Entry> precedent;
  Pipeline pipeline{problem, precedent ? &precedent->plan.decisions : nullptr};
  std::size_t shadersWritten = 0;
};

namespace {

/// It is only a hash, which is enough: any plan's decisions are safe to take over.
Key familyOf(const Problem& problem) {
  Key structure;
  writeTo(structure, problem.options());
  for (int index = 0; index < problem.size(); ++index) {
    structure.add(nameOf(problem[index].primitive));
    structure.addBytes(problem.inputs(index));
  }
  Key family;
  family.add({static_cast<int>(std::hash<std::string>{}(structure.bytes)), problem.size()});
  return family;
}

bool hasGrownALittle(int earlier, int size) { return size >= earlier && size <= earlier * 3 / 2; }

}  // namespace

PlanCache::PlanCache(Device& device) : shaders_(device) {}
PlanCache::~PlanCache() = default;

std::unique_ptr<PlanCache::Draft> PlanCache::makeDraft(Problem problem) {
  Key family = familyOf(problem);
  std::vector<int> sizes(problem.size());
  for (int index = 0; index < problem.size(); ++index) sizes[index] = problem[index].size;
  const auto latest = latest_.find(family);
  const bool inherits = problem.options().allows(Optimization::Precedents) && latest &&
                        std::ranges::equal(latest->sizes, sizes, hasGrownALittle);
  return std::make_unique<Draft>(key_, std::move(problem), std::move(family), std::move(sizes),
                                 inherits ? latest : nullptr);
}

bool PlanCache::advance(Draft& draft, const IsTimeUp& isTimeUp) {
  while (!draft.pipeline.isDone()) {
    draft.pipeline.runStep();
    if (mustPause(isTimeUp)) return false;
  }
  // The executable will find these in the cache. With a precedent, most are there already.
  const std::vector<Pass>& passes = draft.pipeline.program.passes;
  while (isTimeUp && !draft.precedent && draft.shadersWritten < passes.size()) {
    shaders_.codeOf(*passes[draft.shadersWritten++].body);
    if (isTimeUp()) return false;
  }
  return true;
}

PlanCache::Entry PlanCache::finish(Draft& draft) {
  auto& [key, problem, family, sizes, precedent, pipeline, shadersWritten] = draft;
  Executable plan(std::move(pipeline.program), shaders_);
  float weighed = plan.microseconds;
  // Each time that the work has doubled, other decisions get their chance. They need new programs,
  // so they have to save more than the estimates are likely to be off by.
  if (precedent && weighed < 2 * precedent->weighedMicroseconds) {
    weighed = precedent->weighedMicroseconds;
  } else if (precedent) {
    Executable fresh(makeProgram(problem), shaders_);
    if (fresh.microseconds < weighed * 3 / 4) plan = std::move(fresh);
    weighed = plan.microseconds;
  }
  return {std::move(plan), problem.options().tuning, std::move(family), std::move(sizes), weighed};
}

std::shared_ptr<const Executable> PlanCache::planFor(Problem problem, const IsTimeUp& isTimeUp) {
  if (problem.isCutShort()) return nullptr;
  key_.bytes.clear();
  problem.writeTo(key_);
  auto entry = plans_.find(key_);
  if (!entry) {
    const bool goesOn = paused_ && paused_->key.bytes == key_.bytes;
    std::unique_ptr<Draft> draft = goesOn ? std::move(paused_) : makeDraft(std::move(problem));
    if (!advance(*draft, isTimeUp)) {
      paused_ = std::move(draft);
      return nullptr;
    }
    entry = std::make_shared<const Entry>(finish(*draft));
    plans_.set(key_, entry, entry->bytes());
  }
  latest_.set(entry->family, entry, entry->bytes());
  return {entry, &entry->plan};
}

}  // namespace texel::plan
