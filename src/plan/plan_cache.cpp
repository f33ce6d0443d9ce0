#include "plan/plan_cache.h"

#include <span>

#include "plan/host_inputs.h"

namespace texel::plan {
namespace {

constexpr std::size_t maxRecentBytes = 2 << 20;

template <typename Value>
void writeBytes(std::string& key, std::span<const Value> values) {
  static_assert(std::is_trivially_copyable_v<Value> && sizeof(Value) % sizeof(Word) == 0);
  key.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

void write(std::string& key, std::initializer_list<int> words) { writeBytes<int>(key, words); }

void write(std::string& key, const Primitive& primitive, bool isExcerpt) {
  write(key, {static_cast<int>(primitive.index())});
  std::visit(
      [&]<typename Kind>(const Kind& kind) {
        if constexpr (std::is_same_v<Kind, View>) {
          write(key, {static_cast<int>(kind.axes.size()), isExcerpt ? 0 : kind.offset, kind.fill,
                      isExcerpt});
          writeBytes<Axis>(key, kind.axes);
        } else if constexpr (!std::is_empty_v<Kind>) {
          writeBytes<Kind>(key, {&kind, 1});
        }
      },
      primitive);
}

/// Writes all that `makePlan` looks at.
void writeKey(std::string& key, const Subgraph& subgraph, const std::vector<bool>& stored,
              const Options& options) {
  key.clear();
  writeBytes<Limits>(key, {&options.limits, 1});
  write(key, {options.fuses, options.usesHalf, options.isTraining, options.profile.busyFragments});
  key += options.profile.name;
  for (int index = 0; index < subgraph.size(); ++index) {
    const Node& node = subgraph[index];
    write(key, {subgraph.isReady(index), static_cast<int>(node.dtype), node.size, node.rowLength});
    if (subgraph.isReady(index)) {
      const Layout layout = residentLayout(node).value_or(Layout{});
      write(key, {node.isHostScalar(), node.isDerived, layout.size, layout.rowLength, layout.layers,
                  static_cast<int>(layout.format), static_cast<int>(layout.mapping)});
    } else {
      write(key, {stored[index], node.isPartial, static_cast<int>(subgraph.inputs(index).size())});
      writeBytes(key, subgraph.inputs(index));
      write(key, node.primitive, isExcerpt(subgraph, index));
      if (const int weights = hostWeightsOf(subgraph, index); weights != none) {
        write(key, {static_cast<int>(weightsFormatOf(subgraph[weights], options))});
      }
    }
  }
}

}  // namespace

std::shared_ptr<const Plan> PlanCache::planFor(const Subgraph& subgraph,
                                               const std::vector<bool>& stored,
                                               const Options& options) {
  if (std::exchange(tuning_, options.tuning) != options.tuning) recent_ = older_ = {};
  writeKey(key_, subgraph, stored, options);
  if (const auto found = recent_.find(key_); found != recent_.end()) return found->second;

  std::shared_ptr<const Plan> plan;
  if (auto found = older_.extract(key_)) {
    plan = std::move(found.mapped());
  } else {
    Plan made = makePlan(subgraph, stored, options);
    for (Step& step : made.steps) {
      step.program = device_->program(std::string(std::move(step.shader.source)));
    }
    plan = std::make_shared<const Plan>(std::move(made));
  }
  if (recentBytes_ > maxRecentBytes) {
    older_ = std::exchange(recent_, {});
    recentBytes_ = 0;
  }
  constexpr std::size_t bytesPerStep = 512;
  recentBytes_ += key_.size() + plan->steps.size() * bytesPerStep;
  return recent_[key_] = plan;
}

}  // namespace texel::plan
