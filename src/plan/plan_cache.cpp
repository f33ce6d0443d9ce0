#include "plan/plan_cache.h"

#include <algorithm>

#include "plan/host_inputs.h"

namespace texel::plan {

struct PlanCache::Entry {
  KnownPlan plan;
  Key family;              ///< Equal for subgraphs that differ only in their sizes.
  std::vector<int> sizes;  ///< Of each node.
  /// What the plan took when its decisions were last weighed against all others.
  float weighedMicroseconds = 0;

  [[nodiscard]] std::size_t bytes() const {
    constexpr std::size_t bytesPerStep = 512;
    constexpr std::size_t bytesPerNode = 24;
    return plan.steps.size() * bytesPerStep + sizes.size() * bytesPerNode;
  }
};

namespace {

void write(Key& key, const Primitive& primitive, bool isExcerpt) {
  key.add({static_cast<int>(primitive.index()), isExcerpt});
  std::visit(
      [&]<typename Kind>(const Kind& kind) {
        if constexpr (std::is_same_v<Kind, View>) {
          isExcerpt ? key.add(View{kind.axes, 0, kind.fill}) : key.add(kind);
        } else if constexpr (!std::is_empty_v<Kind>) {
          key.addBytes<Kind>({&kind, 1});
        }
      },
      primitive);
}

void write(Key& key, const Options& options) {
  key.addBytes<Limits>({&options.limits, 1});
  key.add({options.fuses, options.usesHalf, options.isTraining, options.profile.busyFragments});
  key.add(options.profile.name);
}

/// Writes all that `makePlan` looks at.
void writeKey(Key& key, const Subgraph& subgraph, const std::vector<bool>& stored,
              const Options& options) {
  key.bytes.clear();
  write(key, options);
  for (int index = 0; index < subgraph.size(); ++index) {
    const Node& node = subgraph[index];
    key.add({subgraph.isReady(index), static_cast<int>(node.dtype), node.size, node.rowLength});
    if (subgraph.isReady(index)) {
      const Layout layout = residentLayout(node).value_or(Layout{});
      key.add({node.isHostScalar(), node.isDerived});
      key.addBytes<Layout>({&layout, 1});
    } else {
      key.add({stored[index], subgraph.isTarget(index), node.isPartial,
               static_cast<int>(subgraph.inputs(index).size())});
      key.addBytes(subgraph.inputs(index));
      write(key, node.primitive, isExcerpt(subgraph, index));
      if (const int weights = hostWeightsOf(subgraph, index); weights != none) {
        key.add({static_cast<int>(weightsFormatOf(subgraph[weights], options))});
      }
    }
  }
}

/// It is only a hash, which is enough: any plan's decisions are safe to take over.
Key familyOf(const Subgraph& subgraph, const Options& options) {
  Key structure;
  write(structure, options);
  for (int index = 0; index < subgraph.size(); ++index) {
    structure.add(subgraph.isReady(index) ? Leaf::name : nameOf(subgraph[index].primitive));
    structure.addBytes(subgraph.inputs(index));
  }
  Key family;
  family.add({static_cast<int>(std::hash<std::string>{}(structure.bytes)), subgraph.size()});
  return family;
}

bool hasGrownALittle(int earlier, int size) { return size >= earlier && size <= earlier * 3 / 2; }

}  // namespace

PlanCache::Entry PlanCache::makeEntry(const Subgraph& subgraph, const std::vector<bool>& stored,
                                      const Options& options) {
  Key family = familyOf(subgraph, options);
  std::vector<int> sizes(subgraph.size());
  for (int index = 0; index < subgraph.size(); ++index) sizes[index] = subgraph[index].size;
  const auto latest = latest_.find<Entry>(family);
  const bool inherits = latest && std::ranges::equal(latest->sizes, sizes, hasGrownALittle);
  Plan plan =
      makePlan(subgraph, stored, options, &shaders_, inherits ? &latest->plan.decisions : nullptr);
  float weighed = plan.microseconds();
  // Each time that the work has doubled, other decisions get their chance. They need new programs,
  // so they have to save more than the estimates are likely to be off by.
  if (inherits && weighed < 2 * latest->weighedMicroseconds) {
    weighed = latest->weighedMicroseconds;
  } else if (inherits) {
    Plan fresh = makePlan(subgraph, stored, options, &shaders_);
    if (fresh.microseconds() < weighed * 3 / 4) plan = std::move(fresh);
    weighed = plan.microseconds();
  }
  return {{std::move(plan), options}, std::move(family), std::move(sizes), weighed};
}

std::shared_ptr<const KnownPlan> PlanCache::planFor(const Subgraph& subgraph,
                                                    const std::vector<bool>& stored,
                                                    const Options& options) {
  if (std::exchange(tuning_, options.tuning) != options.tuning) {
    plans_.clear();
    latest_.clear();
  }
  writeKey(key_, subgraph, stored, options);
  auto entry = plans_.find<Entry>(key_);
  if (!entry) {
    entry = std::make_shared<const Entry>(makeEntry(subgraph, stored, options));
    plans_.set(key_, entry, entry->bytes());
  }
  latest_.set(entry->family, entry, entry->bytes());
  return {entry, &entry->plan};
}

}  // namespace texel::plan
