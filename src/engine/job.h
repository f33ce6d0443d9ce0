#pragma once

#include <memory>
#include <span>
#include <vector>

#include "host/heap.h"
#include "plan/execute.h"
#include "plan/plan_cache.h"

namespace texel {

/// Whether a node is computed, or will be by a plan that has been made already.
inline bool isSettled(const Node& node) { return node.isLeaf() || node.rehearsed; }

/// The work of one flush, which the host or a device can do.
class Job {
 public:
  /// With `keepsHeavy`, a matmul, a convolution or the like that has a handle is stored too,
  /// because a gradient will ask for it. Throws if an input's elements cannot be had.
  Job(std::span<const NodeRef> targets, bool keepsHeavy, bool (*isReady)(const Node&) = isSettled);

  [[nodiscard]] const Subgraph& subgraph() const { return subgraph_; }
  /// The nodes that it computes.
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool keepsHeavy() const { return keepsHeavy_; }
  /// Whether some input is on a device, or would be if the device had done all earlier work.
  [[nodiscard]] bool followsDevice() const;
  /// The inputs that are only on a device.
  [[nodiscard]] int downloads() const;
  /// Whether it draws into a canvas or an app's texture.
  [[nodiscard]] bool exports() const;
  /// Whether it has a node that an earlier job covered and left uncomputed.
  [[nodiscard]] bool overlapsEarlierJob() const;
  /// About how many elements the heap would hold at once, if the host did it.
  [[nodiscard]] std::int64_t elementsOnHeap() const;

  void makePlan(plan::PlanCache& plans, const plan::Options& options);
  /// None before `makePlan`.
  [[nodiscard]] const std::shared_ptr<const plan::KnownPlan>& plan() const { return plan_; }

  /// Copies to the host the inputs that are only on the device.
  void downloadInputs(Device& device) const;
  /// If there is a plan, the host stores the very nodes that it does, as stand-ins.
  void runOnHost(host::Heap heap);
  void draw(Device& device, plan::Observer* observer) const;

  /// Lets later jobs be planned as if this one were drawn, and keeps its nodes until it is.
  void postpone();
  /// Undoes `postpone`, for the nodes that are still to be computed.
  void cancel() const;

 private:
  [[nodiscard]] bool anyNode(bool isReady, bool (*holds)(const Node&)) const;
  void markResults(bool areStandIns) const;

  std::vector<NodeRef> targets_;
  Subgraph subgraph_;
  std::vector<bool> stored_;
  bool keepsHeavy_;
  int size_ = 0;
  std::shared_ptr<const plan::KnownPlan> plan_;
  std::vector<NodeRef> inputs_;  ///< Only once it is postponed.
};

/// Refuses a subgraph whose elements cannot be had: they were lost, or are not known yet.
void requireComputable(const Subgraph& subgraph);

/// Gives a download's elements, which are `size` in number.
Buffer elementsOf(Download& download, int size);

}  // namespace texel
