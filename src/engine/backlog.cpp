#include "engine/backlog.h"

namespace texel {
namespace {

/// After this many nodes the GPU is given something to do while JavaScript records on.
constexpr int nodesBeforeStart = 160;
/// The bound on deferred work in a program that never reads.
constexpr int maxNodes = 8192;

}  // namespace

bool isMostlyUnneeded(const Subgraph& subgraph) {
  std::vector<int> lostReferences(subgraph.size());
  int margin = 0;
  for (int index = subgraph.size() - 1; index >= 0; --index) {
    if (subgraph.isReady(index)) continue;
    const int lost = lostReferences[index] + (subgraph.isTarget(index) ? 1 : 0);
    const bool isUnneeded = subgraph[index].references == lost;
    margin += isUnneeded ? 1 : -1;
    for (const int input : subgraph.inputs(index)) lostReferences[input] += isUnneeded ? 1 : 0;
  }
  return margin > 0;
}

void Backlog::addNodes(int count) {
  nodes_ += count;
  nodesSinceCut_ += count;
}

void Backlog::noteRelease(const NodeRef& node, bool keepsDropped) {
  if (node->handles > 0) return;
  if (node->references == 1) {
    const Node& work = *workOf(node);
    if (keepsDropped && !work.isLeaf() && !work.wasFusedAway) dropped_.push_back(node);
  } else if (node->isLeaf()) {
    pinnedBytes_ += std::int64_t{node->size} * std::int64_t{sizeof(Word)};
  }
}

Backlog::Cut Backlog::cutBefore(bool isHeavy, bool isTaping) {
  const bool beginsTape = !std::exchange(wasTaping_, isTaping) && isTaping;
  if (nodes_ > maxNodes || std::ssize(handles_) > maxNodes || pinnedBytes_ > maxPinnedBytes_) {
    return Cut::Overflow;
  }
  // A new tape marks a new training step, so cutting there gives every step the same plan.
  if (beginsTape) return Cut::Step;
  if (nodesSinceCut_ < nodesBeforeStart || isTaping || !isHeavy) return Cut::None;
  nodesSinceCut_ = 0;
  return Cut::Factors;
}

std::vector<NodeRef> Backlog::wantedResults(const Handles& handles) const {
  std::vector<NodeRef> wanted;
  for (const int handle : handles_) {
    if (!handles.contains(handle)) continue;
    forEachNode(handles[handle], [&](const NodeRef& node) {
      const bool isFinal = node->references == node->handles && !node->wasFusedAway;
      if ((isFinal || node->isVariable) && !workOf(node)->isLeaf()) wanted.push_back(workOf(node));
    });
  }
  return wanted;
}

void Backlog::clear() {
  handles_.clear();
  pinnedBytes_ = 0;
  nodes_ = nodesSinceCut_ = 0;
}

}  // namespace texel
