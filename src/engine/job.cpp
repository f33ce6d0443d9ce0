#include "engine/job.h"

#include <algorithm>

#include "core/error.h"
#include "runtime/constants.h"

namespace texel {
namespace {

using plan::Need;

Need needOf(const Subgraph& subgraph, int index, bool isTraining) {
  const Node& node = subgraph[index];
  if (subgraph.isTarget(index)) return Need::Result;
  const bool hasOtherUsers = node.references - node.handles > subgraph.uses(index);
  if (!hasOtherUsers && node.handles == 0) return Need::None;
  // A view costs nothing as long as its source is at hand.
  if (node.as<View>()) return Need::Held;
  const bool isHeavy = isTraining && !node.as<Elementwise>();
  return hasOtherUsers || node.isVariable || node.wasComputed || isHeavy ? Need::Stored
                                                                         : Need::Held;
}

host::Fetch fetchFrom(Device* device) {
  return [device](Node& node) {
    require(!node.isLost(), dataIsGone);
    storeOnHost(node, device->download(node.device(), Timing::Blocking)->take(node.size));
  };
}

void standIn(const HostRun::StandIns& standIns) {
  for (const auto& [node, layout] : standIns) {
    if (node->isAtHand()) expectOnDevice(*node, layout);
  }
}

}  // namespace

bool HostRun::advance(const IsTimeUp& isTimeUp, double microsecondsBetweenLooks) {
  double unseen = 0;
  const auto isOver = [&](double nanoseconds) {
    unseen += nanoseconds / 1000;
    if (unseen < microsecondsBetweenLooks) return false;
    unseen = 0;
    return mustPause(isTimeUp);
  };
  if (!evaluation_.advance(isOver)) return false;
  evaluation_.store();
  standIn(standIns_);
  return true;
}

void Promise::withdraw() const {
  for (const NodeRef& node : exports) withdrawPromise(*node);
}

Job::Job(Request request, bool (Node::*isInput)() const)
    : request_(std::move(request)), subgraph_(request_.targets, isInput), needs_(subgraph_.size()) {
  for (int index = 0; index < subgraph_.size(); ++index) {
    const Node& node = subgraph_[index];
    require(!node.as<Placeholder>(),
            "a captured function cannot read a value that depends on its inputs or on a variable");
    require(!node.isLost(), dataIsGone);
    if (subgraph_.isReady(index)) continue;
    needs_[index] = needOf(subgraph_, index, request_.isTraining);
    ++size_;
    bytes_ += std::int64_t{node.size} * std::int64_t{sizeof(Word)};
  }
}

Job::Job(const Order& order, bool (Node::*isInput)() const) : Job(order.request, isInput) {
  std::ranges::fill(needs_, Need::None);
  for (const auto& [node, need] : order.needs) {
    if (subgraph_.contains(*node) && !subgraph_.isReady(node->index)) needs_[node->index] = need;
  }
}

int Job::countInputs(bool (*holds)(const Node&)) const {
  int count = 0;
  for (int index = 0; index < subgraph_.size(); ++index) {
    if (subgraph_.isReady(index) && holds(subgraph_[index])) ++count;
  }
  return count;
}

bool Job::countsOnPromises() const {
  return countInputs([](const Node& node) { return node.isPromised(); }) > 0;
}

int Job::downloads() const {
  return countInputs([](const Node& node) { return !node.host(); });
}

std::int64_t Job::elementsOnHeap(host::Heap heap) const {
  std::int64_t lasting = 0;
  std::int64_t largestPassing = 0;
  for (int index = 0; index < subgraph_.size(); ++index) {
    const Node& node = subgraph_[index];
    if (subgraph_.isReady(index)) {
      lasting += node.host() && heap == host::Heap::Lends ? 0 : node.size;
    } else {
      largestPassing = std::max<std::int64_t>(largestPassing, node.size);
      if (!plan_ && needs_[index] >= Need::Stored) lasting += node.size;
    }
  }
  if (plan_) plan_->forEachExport([&](int, const Layout& layout) { lasting += layout.size; });
  // A layer's input and its output.
  return lasting + 2 * largestPassing;
}

double Job::hostMicroseconds() const {
  if (!hostMicroseconds_) hostMicroseconds_ = host::estimateMicroseconds(subgraph_);
  return *hostMicroseconds_;
}

void Job::makePlan(plan::PlanCache& plans, plan::Options options, const IsTimeUp& isTimeUp) {
  // The self-test may have ruled out the layout that a stand-in was given before it.
  for (int index = 0; index < subgraph_.size(); ++index) {
    Node& node = subgraph_[index];
    if (!node.isStandIn()) continue;
    const bool isHalf = node.layout()->format == Format::Float16;
    if (node.layout()->layers > options.limits.layers || (isHalf && !options.usesHalf)) {
      forgetLayout(node);
    }
  }
  options.isTraining = request_.isTraining;
  plan_ = plans.planFor({subgraph_, needs_, std::move(options), isTimeUp}, isTimeUp);
}

void Job::markComputed() const {
  for (int index = 0; index < subgraph_.size(); ++index) {
    if (!subgraph_.isReady(index)) subgraph_[index].wasComputed = true;
  }
}

HostRun::StandIns Job::needExports() {
  markComputed();
  HostRun::StandIns standIns;
  if (!plan_) return standIns;
  std::ranges::fill(needs_, Need::None);
  plan_->forEachExport([&](int index, const Layout& layout) {
    needs_[index] = Need::Stored;
    standIns.emplace_back(&subgraph_[index], layout);
  });
  return standIns;
}

void Job::runOnHost(host::Heap heap, Device* device) {
  const HostRun::StandIns standIns = needExports();
  host::evaluate(subgraph_, needs_, heap, fetchFrom(device));
  standIn(standIns);
}

HostRun Job::beginOnHost(host::Heap heap, Device* device) {
  HostRun::StandIns standIns = needExports();
  return {{subgraph_, needs_, heap, fetchFrom(device)}, std::move(standIns)};
}

void Job::uploadStandIns(Device& device) const {
  for (int index = 0; index < subgraph_.size(); ++index) {
    Node& node = subgraph_[index];
    if (!node.isStandIn()) continue;
    const StorageRef storage = device.allocate(*node.layout(), Fit::Close);
    device.upload(*storage, *node.host());
    storeOnDevice(node, storage);
  }
}

void Job::drawInVain(Device& device, plan::Observer* observer) const {
  uploadStandIns(device);
  plan::executeInVain(*plan_, subgraph_, device, observer);
}

void Job::draw(Device& device, plan::Observer* observer, bool keepsHostCopies) {
  markComputed();
  uploadStandIns(device);
  std::vector<NodeRef> uploaded;
  for (int index = 0; index < subgraph_.size() && !keepsHostCopies; ++index) {
    Node& node = subgraph_[index];
    if (node.host() && !node.host()->onHeap()) uploaded.emplace_back(&node);
  }
  plan::execute(*plan_, subgraph_, device, request_.destination, observer);
  for (const NodeRef& node : uploaded) {
    const StorageRef copy = node->device() ? node->device() : plan::exactUploadOf(*node);
    if (!copy || node->isHostScalar()) continue;
    storeOnDevice(*node, copy);
    dropHostCopy(*node);
    node->derivatives() = {};
  }
}

Order Job::putOff() const {
  markComputed();
  Order order{request_, {}};
  for (int index = 0; index < subgraph_.size(); ++index) {
    if (needs_[index] != Need::None) order.needs.emplace_back(&subgraph_[index], needs_[index]);
  }
  return order;
}

Promise Job::postpone() {
  Promise promise{putOff(), {}, plan_};
  plan_->forEachExport([&](int index, const Layout& layout) {
    expectOnDevice(*promise.exports.emplace_back(&subgraph_[index]), layout);
  });
  return promise;
}

}  // namespace texel
