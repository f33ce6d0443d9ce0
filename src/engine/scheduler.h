#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "plan/execute.h"
#include "plan/plan_cache.h"

namespace texel {

/// Computes nodes on one device. All engines of a context share one, and with it plans and
/// programs.
class Scheduler {
 public:
  explicit Scheduler(std::unique_ptr<Device> device) { setDevice(std::move(device)); }

  /// Replaces a device whose context was lost; there may be none for a while.
  void setDevice(std::unique_ptr<Device> device);
  /// Throws while there is none.
  [[nodiscard]] Device& device() const;

  /// Draws the targets and all that they need. With `keepsHeavy`, a matmul, a convolution or the
  /// like that has a handle is stored too, because a gradient will ask for it.
  void compute(std::span<const NodeRef> targets, bool keepsHeavy);
  /// As `compute`, but during a rehearsal it only collects programs, and leaves the graph as it is.
  void start(std::span<const NodeRef> targets, bool keepsHeavy);

  void beginRehearsal() { isRehearsing_ = true; }
  std::vector<std::shared_ptr<Program>> endRehearsal();
  [[nodiscard]] bool isRehearsing() const { return isRehearsing_; }

  plan::Options options;  ///< Its limits are the device's.
  /// Large host tensors stay on the host too once they are uploaded, and so outlive the context.
  bool keepsHostCopies = true;
  /// Called before each use of the device, for a context that other code uses too.
  std::function<void()> onDeviceUse;
  plan::Observer* observer = nullptr;

 private:
  std::shared_ptr<const plan::Plan> planFor(const Subgraph& subgraph, bool keepsHeavy);

  std::unique_ptr<Device> device_;
  std::unique_ptr<plan::PlanCache> plans_;
  bool isRehearsing_ = false;
  std::vector<NodeRef> rehearsed_;
  std::vector<std::shared_ptr<Program>> rehearsedPrograms_;
};

/// Refuses a subgraph whose elements cannot be had: they were lost, or are not known yet.
void requireComputable(const Subgraph& subgraph);

}  // namespace texel
