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

PlanCache::Entry PlanCache::makeEntry(const Problem& problem) {
  Key family = familyOf(problem);
  std::vector<int> sizes(problem.size());
  for (int index = 0; index < problem.size(); ++index) sizes[index] = problem[index].size;
  const auto latest = latest_.find(family);
  const bool inherits = problem.options().allows(Optimization::Precedents) && latest &&
                        std::ranges::equal(latest->sizes, sizes, hasGrownALittle);
  Executable plan(makeProgram(problem, inherits ? &latest->plan.decisions : nullptr), shaders_);
  float weighed = plan.microseconds;
  // Each time that the work has doubled, other decisions get their chance. They need new programs,
  // so they have to save more than the estimates are likely to be off by.
  if (inherits && weighed < 2 * latest->weighedMicroseconds) {
    weighed = latest->weighedMicroseconds;
  } else if (inherits) {
    Executable fresh(makeProgram(problem), shaders_);
    if (fresh.microseconds < weighed * 3 / 4) plan = std::move(fresh);
    weighed = plan.microseconds;
  }
  return {std::move(plan), problem.options().tuning, std::move(family), std::move(sizes), weighed};
}

std::shared_ptr<const Executable> PlanCache::planFor(const Problem& problem) {
  key_.bytes.clear();
  problem.writeTo(key_);
  auto entry = plans_.find(key_);
  if (!entry) {
    entry = std::make_shared<const Entry>(makeEntry(problem));
    plans_.set(key_, entry, entry->bytes());
  }
  latest_.set(entry->family, entry, entry->bytes());
  return {entry, &entry->plan};
}

}  // namespace texel::plan
