#include "engine/job.h"

#include <algorithm>

#include "core/error.h"
#include "host/evaluate.h"
#include "host/fusion.h"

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

/// Puts a node that the host computed for the device where plans expect it.
void moveToDevice(Node& node, Device& device) {
  if (node.rehearsed) {
    StorageRef storage = device.allocate(*node.rehearsed, Fit::Close);
    device.upload(*storage, node.elements());
    node.result = std::move(storage);
    node.rehearsed.reset();
  }
  if (node.isStandIn && plan::residentLayout(node)) {
    node.isStandIn = false;
    node.host = {};
    node.external.reset();
    node.hostCache.reset();
  }
}

}  // namespace

void requireComputable(const Subgraph& subgraph) {
  for (int index = 0; index < subgraph.size(); ++index) {
    const Node& node = subgraph[index];
    require(!node.as<Placeholder>(),
            "a captured function cannot read a value that depends on its inputs or on a variable");
    require(!node.isLeaf() || node.isOnHost() || plan::residentLayout(node),
            "the data of a tensor is gone: the WebGL context was lost after it was computed, or ",
            "the driver refused to draw it");
  }
}

Buffer elementsOf(Download& download, int size) {
  Buffer elements(size);
  download.finish([&](int first, std::span<const Word> words) {
    std::ranges::copy(words, elements.as().begin() + first);
  });
  return elements;
}

Job::Job(std::span<const NodeRef> targets, bool keepsHeavy, bool (*isReady)(const Node&))
    : subgraph_(targets, isReady), stored_(subgraph_.size()), keepsHeavy_(keepsHeavy) {
  requireComputable(subgraph_);
  for (int index = 0; index < subgraph_.size(); ++index) {
    if (const auto& demand = subgraph_[index].demand) *demand = Demand::Wanted;
    if (subgraph_.isReady(index)) continue;
    stored_[index] = mustBeStored(subgraph_, index, keepsHeavy);
    ++size_;
  }
  targets_.assign(targets.begin(), targets.end());
}

bool Job::anyNode(bool isReady, bool (*holds)(const Node&)) const {
  for (int index = 0; index < subgraph_.size(); ++index) {
    if (subgraph_.isReady(index) == isReady && holds(subgraph_[index])) return true;
  }
  return false;
}

bool Job::followsDevice() const {
  return anyNode(true, [](const Node& node) {
    return node.isStandIn || !node.isOnHost() || node.rehearsed.has_value();
  });
}

int Job::downloads() const {
  int count = 0;
  for (int index = 0; index < subgraph_.size(); ++index) {
    if (subgraph_.isReady(index) && !subgraph_[index].isOnHost()) ++count;
  }
  return count;
}

bool Job::exports() const {
  return anyNode(false, [](const Node& node) { return node.as<Export>() != nullptr; });
}

bool Job::overlapsEarlierJob() const {
  return anyNode(true, [](const Node& node) { return !node.isLeaf(); }) ||
         anyNode(false, [](const Node& node) { return node.wasFusedAway; });
}

std::int64_t Job::elementsOnHeap() const {
  std::int64_t lasting = 0;
  std::int64_t largestPassing = 0;
  for (int index = 0; index < subgraph_.size(); ++index) {
    const Node& node = subgraph_[index];
    if (subgraph_.isReady(index) ? !node.isOnHost() : stored_[index]) {
      lasting += node.size;
    } else if (!subgraph_.isReady(index)) {
      largestPassing = std::max<std::int64_t>(largestPassing, node.size);
    }
  }
  // A layer's input and its output.
  return lasting + 2 * largestPassing;
}

void Job::makePlan(plan::PlanCache& plans, const plan::Options& options) {
  // The self-test may have ruled out the layout that a stand-in was given before it.
  for (int index = 0; index < subgraph_.size(); ++index) {
    Node& node = subgraph_[index];
    if (!node.isLeaf() || !node.rehearsed) continue;
    const bool isHalf = node.rehearsed->format == Format::Float16;
    if (node.rehearsed->layers > options.limits.layers || (isHalf && !options.usesHalf)) {
      node.rehearsed.reset();
      node.isStandIn = false;
    }
  }
  plan_ = plans.planFor(subgraph_, stored_, options);
}

void Job::markResults(bool areStandIns) const {
  for (int index = 0; index < subgraph_.size(); ++index) subgraph_[index].wasFusedAway = true;
  if (!plan_) return;
  plan_->watch(subgraph_);
  for (const plan::Slot& slot : plan_->slots) {
    if (slot.kind != plan::Slot::Kind::Result || subgraph_.isReady(slot.node)) continue;
    subgraph_[slot.node].rehearsed = slot.layout;
    subgraph_[slot.node].isStandIn = areStandIns;
  }
}

void Job::downloadInputs(Device& device) const {
  for (int index = 0; index < subgraph_.size(); ++index) {
    Node& node = subgraph_[index];
    if (!subgraph_.isReady(index) || node.isOnHost()) continue;
    node.host = elementsOf(*device.download(node.result, Timing::Blocking), node.size);
    node.isStandIn = true;
  }
}

void Job::runOnHost(host::Heap heap) {
  markResults(true);
  for (int index = 0; index < subgraph_.size(); ++index) {
    if (!subgraph_.isReady(index) && subgraph_[index].isStandIn) stored_[index] = true;
  }
  // What the host has to store and the plan does not gets its recipe back, as it has on the device.
  std::vector<std::pair<NodeRef, Definition>> unplanned;
  for (const host::Group& group :
       plan_ ? host::groupsOf(subgraph_, stored_) : std::vector<host::Group>{}) {
    if (!group.result().isStandIn) unplanned.emplace_back(&group.result(), group.result());
  }
  try {
    host::evaluate(subgraph_, stored_, heap);
  } catch (...) {
    cancel();
    throw;
  }
  for (auto& [node, definition] : unplanned) {
    static_cast<Definition&>(*node) = std::move(definition);
    node->host = {};
  }
}

void Job::draw(Device& device, plan::Observer* observer) const {
  for (int index = 0; index < subgraph_.size(); ++index) {
    Node& node = subgraph_[index];
    if (subgraph_.isReady(index)) {
      moveToDevice(node, device);
    } else {
      node.wasFusedAway = true;
      node.rehearsed.reset();
    }
  }
  plan_->watch(subgraph_);
  plan::execute(plan_->leanFor(subgraph_), subgraph_, device, observer);
}

void Job::postpone() {
  markResults(false);
  for (int index = 0; index < subgraph_.size(); ++index) {
    if (subgraph_.isReady(index)) inputs_.emplace_back(&subgraph_[index]);
  }
}

void Job::cancel() const {
  // Some nodes of `subgraph_` may be gone by now.
  const Subgraph left(targets_, &Node::isLeaf);
  for (int index = 0; index < left.size(); ++index) {
    if (left.isReady(index)) continue;
    left[index].rehearsed.reset();
    left[index].isStandIn = false;
    left[index].demand.reset();
  }
}

}  // namespace texel
