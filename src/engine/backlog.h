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
    Factors,   ///< The two inputs of a heavy kernel, which must be stored anyway.
    Step,      ///< All, because a training step begins.
    Overflow,  ///< All, because too much is waiting.
  };

  /// Deferred work may keep up to `maxPinnedBytes` of disposed tensors alive.
  explicit Backlog(std::int64_t maxPinnedBytes) : maxPinnedBytes_(maxPinnedBytes) {}

  void addNodes(int count);
  void addHandle(int handle) { handles_.push_back(handle); }
  /// Told of a node whose handle has gone. The caller's is the one reference that does not count.
  void noteRelease(const NodeRef& node, bool keepsDropped);

  /// What to start before a kernel is recorded.
  Cut cutBefore(bool isHeavy, bool isTaping);
  /// The results that nothing else uses, and the variables.
  [[nodiscard]] std::vector<NodeRef> wantedResults(const Handles& handles) const;
  void clear();

  /// Results that were disposed before anything computed them.
  [[nodiscard]] bool hasDropped() const { return !dropped_.empty(); }
  std::vector<NodeRef> takeDropped() { return std::exchange(dropped_, {}); }

 private:
  std::int64_t maxPinnedBytes_;
  std::int64_t pinnedBytes_ = 0;
  std::vector<int> handles_;  ///< Given out since the last `clear`; some are gone again.
  std::vector<NodeRef> dropped_;
  int nodes_ = 0;
  int nodesSinceCut_ = 0;
  bool wasTaping_ = false;
};

/// Whether most of a subgraph would go with its targets, which have one owner each. A function's
/// unread result is like that; a dead branch of work that goes on is not.
bool isMostlyUnneeded(const Subgraph& subgraph);

}  // namespace texel
