#pragma once

#include <span>
#include <vector>

#include "engine/handles.h"
#include "graph/subgraph.h"

namespace texel {

/// The work that an engine has recorded and not started.
class Backlog {
 public:
  void addNodes(int count) { nodes_ += count; }
  void addHandle(int handle) { handles_.push_back(handle); }

  [[nodiscard]] bool exceeds(int mostNodes) const {
    return nodes_ > mostNodes || std::ssize(handles_) > mostNodes;
  }
  /// The results that nothing else uses, and the variables.
  [[nodiscard]] std::vector<NodeRef> wantedResults(const Handles& handles) const;

  /// Has a result that has no handle count among those.
  void addResult(NodeRef node) { results_.push_back(std::move(node)); }

 private:
  std::vector<int> handles_;  ///< Some of them are gone again.
  std::vector<NodeRef> results_;
  int nodes_ = 0;
};

/// Whether most of a subgraph would go with its targets, which have one owner each. A function's
/// unread result is like that; a dead branch of work that goes on is not.
bool isMostlyUnneeded(const Subgraph& subgraph);

}  // namespace texel
