#pragma once

#include <span>
#include <vector>

#include "engine/handles.h"
#include "graph/subgraph.h"

namespace texel {

/// The work that an engine has recorded and not started, and when to start it with no read. Work
/// is cut by its structure and never by a clock, so every frame has the same plans.
class Backlog {
 public:
  enum class Cut : std::uint8_t {
    None,
    Step,      ///< A training step begins.
    Overflow,  ///< Too much is waiting.
  };

  void addNodes(int count) { nodes_ += count; }
  void addHandle(int handle) { handles_.push_back(handle); }

  /// Why to start all before a kernel is recorded.
  Cut cutBefore(bool isTaping, int mostNodes);
  /// The results that nothing else uses, and the variables.
  [[nodiscard]] std::vector<NodeRef> wantedResults(const Handles& handles) const;
  void clear();

  /// Has a result that has no handle count among those.
  void addResult(NodeRef node) { results_.push_back(std::move(node)); }

 private:
  std::vector<int> handles_;  ///< Given out since the last `clear`; some are gone again.
  std::vector<NodeRef> results_;
  int nodes_ = 0;
  bool wasTaping_ = false;
};

/// Whether most of a subgraph would go with its targets, which have one owner each. A function's
/// unread result is like that; a dead branch of work that goes on is not.
bool isMostlyUnneeded(const Subgraph& subgraph);

}  // namespace texel
