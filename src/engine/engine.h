#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/backlog.h"
#include "engine/handles.h"
#include "engine/pins.h"
#include "engine/recording.h"
#include "engine/scheduler.h"
#include "kernels/kernel.h"

namespace texel {

/// What is being recorded. Its graph is to be kept, and not computed.
enum class Capturing : std::uint8_t {
  Nothing,
  /// What depends on no argument is computed once, and a replay starts its work at once.
  Function,
  /// A replay stands for the kernels' calls in all respects, and so only records.
  Model,
};

/// The state of one backend instance. It runs kernels and keeps their results by handle. It
/// says when what they record is computed, and the scheduler where. Work is cut by its structure
/// and never by a clock, so every frame has the same plans.
class Engine final : public kernels::Runtime {
 public:
  /// With no scheduler, everything runs on the host.
  explicit Engine(std::shared_ptr<Scheduler> scheduler, kernels::Replacer replacer = nullptr);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine() override { scheduler_->dropPaused(); }

  /// Takes a leaf in; the elements of a complex tensor alternate between real and imaginary.
  int adopt(const Tensor& elements, DType dtype);
  /// Gives JavaScript a handle on a result, which counts as work to be done from now on.
  int hold(Tensor tensor);
  /// True if the caller should see to it that `settleDropped` is called soon.
  bool release(int handle);
  /// Lets go of results that were disposed unread. They were probably a warm-up, so their programs
  /// are built all the same. While `isTiming`, they are computed.
  void settleDropped();
  /// A variable's value is always stored, or an optimiser's state would chain across its steps.
  void markVariable(int handle);

  kernels::Outputs run(const kernels::Kernel& kernel, const kernels::Call& call);

  void setCapturing(Capturing capturing);
  [[nodiscard]] Capturing capturing() const { return capturing_; }
  /// Comes at the end of capturing.
  Recording record(std::span<const Tensor> parameters, std::span<const Tensor> results);
  kernels::Outputs replay(const Recording& recording, Capturing kind,
                          std::span<const Tensor> arguments);

  /// Starts the work in these tensors, and no other.
  void start(std::span<const Tensor> tensors);
  /// Starts `first`, and then all other work whose results are still wanted.
  void flush(std::span<const NodeRef> first = {}, const StorageRef& destination = nullptr,
             bool isAwaited = false);
  /// Starts the work in nodes that pin too much, as a chore that may fail.
  void unpin(std::vector<NodeRef> due);
  /// Starts what a read of the tensor starts. Gives the node for `Scheduler::download`, whose
  /// elements alternate if the tensor is complex. The work of a read that `isAwaited` may pause.
  NodeRef startReading(const Tensor& tensor, bool isAwaited = false);
  /// Draws a tensor, as floats, into storage that belongs to someone else.
  void exportTo(const Tensor& tensor, const StorageRef& destination);
  /// Whether the host would have the tensor sooner than the device could export it to so much room.
  bool prefersHost(const Tensor& tensor, int room);

  [[nodiscard]] const Tensor& tensorOf(int handle) const override { return handles_[handle]; }
  const Buffer& toHost(const Tensor& tensor) override;
  [[nodiscard]] bool hasDevice() const override { return scheduler_->usesDevice(); }
  [[nodiscard]] bool excusesPlaceholders() const override {
    return capturing_ == Capturing::Function;
  }
  bool uses(plan::Optimization optimization) override;
  kernels::Strings& strings() override { return strings_; }
  [[nodiscard]] kernels::Replacer replacer() const override { return replacer_; }
  [[nodiscard]] const std::shared_ptr<Scheduler>& scheduler() const { return scheduler_; }
  [[nodiscard]] const Handles& handles() const { return handles_; }

  /// A kernel with smaller inputs and outputs, whose inputs are on the host, runs there at once.
  int hostThreshold = 0;
  /// A gradient tape is open: it will ask for values that look as if nothing needed them.
  bool isTaping = false;
  /// The caller wants to know how long its work takes, even that whose results it drops.
  bool isTiming = false;
  /// There is a page to give turns to, between the slices of awaited reads and of replays.
  bool pauses = false;
  double kernelsOnHost = 0;  ///< The calls that have been computed at once.

 private:
  [[nodiscard]] bool isCapturing() const { return capturing_ != Capturing::Nothing; }
  [[nodiscard]] bool suitsHost(std::span<const Tensor> inputs,
                               std::span<const Tensor> outputs) const;
  void bringToHost(Node& node);
  void startWhatIsDue(std::span<const Tensor> inputs);
  [[nodiscard]] std::vector<NodeRef> withWantedResults(std::span<const NodeRef> first) const;

  std::shared_ptr<Scheduler> scheduler_;
  kernels::Replacer replacer_;
  Handles handles_;
  Backlog backlog_;
  Capturing capturing_ = Capturing::Nothing;
  std::uint64_t firstCaptured_ = 0;  ///< The serial number of a node.
  bool wasTaping_ = false;
  PinWatch pins_;
  std::vector<NodeRef> dropped_;  ///< Results that were disposed before anything computed them.
  kernels::Strings strings_;
};

}  // namespace texel
