#include "engine/scheduler.h"

#include <algorithm>

#include "core/error.h"

namespace texel {
namespace {

/// A node with a handle may be fused away, since inside tf.tidy every temporary has one. It keeps
/// its recipe then, and is stored if it is ever needed again.
bool mustBeStored(const Subgraph& subgraph, int index, bool keepsHeavy) {
  const Node& node = subgraph[index];
  if (subgraph.isTarget(index)) return true;
  if (node.as<View>()) return false;
  const bool hasOtherUsers = node.references - node.handles > subgraph.uses(index);
  const bool isHeavy = keepsHeavy && !node.as<Elementwise>();
  return hasOtherUsers || (node.handles > 0 && (node.isVariable || node.wasFusedAway || isHeavy));
}

void dropHostCopy(Node& node) {
  const auto whole = std::ranges::find_if(
      node.uploads, [](const Upload& upload) { return upload.recipe.empty(); });
  if (whole == node.uploads.end()) return;
  node.result = whole->storage;
  node.uploads.clear();
  node.external.reset();
}

}  // namespace

void requireComputable(const Subgraph& subgraph) {
  for (int index = 0; index < subgraph.size(); ++index) {
    const Node& node = subgraph[index];
    require(!node.as<Placeholder>(),
            "a captured function cannot read a value that depends on its inputs or on a variable");
    require(!node.isLeaf() || node.isOnHost() || plan::residentLayout(node),
            "the WebGL context was lost, and with it the data of a tensor computed before that");
  }
}

void Scheduler::setDevice(std::unique_ptr<Device> device) {
  plans_ = device ? std::make_unique<plan::PlanCache>(*device) : nullptr;
  device_ = std::move(device);
}

Device& Scheduler::device() const {
  require(device_ != nullptr, "the WebGL context was lost, and no other is to be had yet");
  if (onDeviceUse) onDeviceUse();
  return *device_;
}

/// None if there is nothing to compute.
std::shared_ptr<const plan::Plan> Scheduler::planFor(const Subgraph& subgraph, bool keepsHeavy) {
  requireComputable(subgraph);
  std::vector<bool> stored(subgraph.size());
  for (int index = 0; index < subgraph.size(); ++index) {
    stored[index] = !subgraph.isReady(index) && mustBeStored(subgraph, index, keepsHeavy);
  }
  if (std::ranges::find(stored, true) == stored.end()) return nullptr;
  options.limits = device().limits();
  return plans_->planFor(subgraph, stored, options);
}

void Scheduler::compute(std::span<const NodeRef> targets, bool keepsHeavy) {
  const Subgraph subgraph(targets, &Node::isLeaf);
  const auto plan = planFor(subgraph, keepsHeavy);
  if (!plan) return;
  std::vector<NodeRef> uploaded;
  for (int index = 0; index < subgraph.size(); ++index) {
    Node& node = subgraph[index];
    node.wasFusedAway = true;
    if (!keepsHostCopies && node.external) uploaded.emplace_back(&node);
  }
  plan::execute(*plan, subgraph, *device_, observer);
  for (const NodeRef& node : uploaded) dropHostCopy(*node);
}

void Scheduler::start(std::span<const NodeRef> targets, bool keepsHeavy) {
  if (!isRehearsing_) return compute(targets, keepsHeavy);
  const Subgraph subgraph(targets,
                          [](const Node& node) { return node.isLeaf() || node.rehearsed; });
  const auto plan = planFor(subgraph, keepsHeavy);
  if (!plan) return;
  for (const plan::Step& step : plan->steps) {
    if (std::ranges::find(rehearsedPrograms_, step.program) == rehearsedPrograms_.end()) {
      rehearsedPrograms_.push_back(step.program);
    }
    for (const int output : step.outputs) {
      const plan::Slot& slot = plan->slots[output];
      if (slot.kind != plan::Slot::Kind::Result) continue;
      rehearsed_.emplace_back(&subgraph[slot.node])->rehearsed = slot.layout;
    }
  }
}

std::vector<std::shared_ptr<Program>> Scheduler::endRehearsal() {
  isRehearsing_ = false;
  for (const NodeRef& node : std::exchange(rehearsed_, {})) node->rehearsed.reset();
  return std::exchange(rehearsedPrograms_, {});
}

}  // namespace texel
