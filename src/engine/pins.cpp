#include "engine/pins.h"

#include "graph/subgraph.h"

namespace texel {
namespace {

/// Tensors may pin this many times their own bytes. Computing them would save little.
constexpr double tolerated = 2;

std::int64_t bytesOf(const Node& node) {
  return node.layout() ? node.layout()->bytes()
                       : std::int64_t{node.size} * std::int64_t{sizeof(Word)};
}

}  // namespace

std::vector<NodeRef> findPinning(std::vector<NodeRef> held, std::int64_t liveBytes,
                                 bool (*counts)(Node&)) {
  std::erase_if(held, [](const NodeRef& node) { return node->isSettled(); });
  const Subgraph subgraph(held, &Node::isSettled);
  // What is reached by several ways counts several times, but in `total`.
  std::vector<double> pinned(subgraph.size());
  std::vector<bool> isLost(subgraph.size());
  double total = 0;
  std::int64_t ownBytes = 0;
  std::vector<NodeRef> pinning;
  for (int index = 0; index < subgraph.size(); ++index) {
    Node& node = subgraph[index];
    isLost[index] = node.isLost();
    if (subgraph.isReady(index) && node.handles == 0 && !isLost[index] && counts(node)) {
      total += pinned[index] = static_cast<double>(bytesOf(node));
    }
    for (const int input : subgraph.inputs(index)) {
      if (subgraph[input].handles == 0) pinned[index] += pinned[input];
      isLost[index] = isLost[index] || isLost[input];
    }
    const bool pinsMuch = pinned[index] > tolerated * static_cast<double>(bytesOf(node));
    if (subgraph.isTarget(index) && pinsMuch && !isLost[index]) {
      ownBytes += bytesOf(*pinning.emplace_back(&node));
    }
  }
  if (total <= tolerated * static_cast<double>(std::max(liveBytes, ownBytes))) pinning.clear();
  return pinning;
}

void PinWatch::noteRelease(const Node& node) {
  if (node.handles == 0 && node.references > 1 && node.isSettled()) bytesReleased_ += bytesOf(node);
}

std::vector<NodeRef> PinWatch::due(const Handles& handles, std::int64_t bytesComputed,
                                   int leastBytes) {
  const std::int64_t bytes = bytesReleased_ + bytesComputed;
  if (bytes - bytesAtLastLook_ < std::max<std::int64_t>(leastBytes, handles.bytes())) return {};
  bytesAtLastLook_ = bytes;
  // The inputs of one frame are gone before the next look, so a steady frame is never cut.
  return findPinning(handles.nodes(), handles.bytes(),
                     [](Node& node) { return std::exchange(node.wasPinned, true); });
}

}  // namespace texel
