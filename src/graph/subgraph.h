#pragma once

#include <functional>
#include <span>
#include <vector>

#include "graph/node.h"

namespace texel {

/// Some nodes and all that they are computed from, inputs before their users. It owns nothing: a
/// node is gone once all its users are computed.
class Subgraph {
 public:
  /// The walk does not go past a node for which `isReady` holds.
  Subgraph(std::span<const NodeRef> targets, const std::function<bool(const Node&)>& isReady);

  [[nodiscard]] int size() const { return static_cast<int>(entries_.size()); }
  [[nodiscard]] Node& operator[](int index) const { return *entries_[index].node; }
  [[nodiscard]] bool isReady(int index) const { return entries_[index].isReady; }
  [[nodiscard]] bool isTarget(int index) const { return entries_[index].isTarget; }
  /// How often nodes of this subgraph name it as an input.
  [[nodiscard]] int uses(int index) const { return entries_[index].uses; }
  /// The indices of a node's inputs; none for one that is ready.
  [[nodiscard]] std::span<const int> inputs(int index) const {
    return std::span(edges_).subspan(entries_[index].firstEdge, entries_[index].edgeCount);
  }

  /// Valid until the next subgraph is made; a node's `index` is then its place here.
  [[nodiscard]] bool contains(const Node& node) const;

 private:
  struct Entry {
    Node* node;
    int firstEdge;
    int edgeCount;
    bool isReady;
    bool isTarget = false;
    int uses = 0;
  };

  void add(Node& node, bool isReady);

  std::vector<Entry> entries_;
  std::vector<int> edges_;
};

}  // namespace texel
