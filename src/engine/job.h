#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "host/evaluate.h"
#include "runtime/execute.h"
#include "runtime/plan_cache.h"

namespace texel {

/// What a job is asked to compute.
struct Request {
  std::vector<NodeRef> targets;
  /// A gradient will ask for the matmuls, convolutions and the like that have handles.
  bool isTraining = false;
  StorageRef destination = nullptr;  ///< For a target that is an `Export`.
  bool isChore = false;              ///< Nobody waits for it, so it is worth no download.
  bool mayPause = false;             ///< The caller goes on to call `Scheduler::work`.
};

/// A job that has been put off. It is made again when its turn comes, from the graph as it is then.
struct Order {
  Request request;
  std::vector<std::pair<NodeRef, plan::Need>> needs;  ///< As they were when it was put off.
};

/// A job that waits for its programs. It is planned again when its turn comes, so that no plan ever
/// runs on a graph that has changed since; as a rule that finds the same plan.
struct Promise : Order {
  std::vector<NodeRef> exports;
  std::shared_ptr<const plan::Executable> plan;

  void withdraw() const;
};

/// A job that the host has begun. Anything may happen to the graph while it pauses.
class HostRun {
 public:
  using StandIns = std::vector<std::pair<NodeRef, Layout>>;

  HostRun(host::Evaluation evaluation, StandIns standIns)
      : evaluation_(std::move(evaluation)), standIns_(std::move(standIns)) {}

  /// Whether it is done, and has stored its results. It asks the time after about so much work.
  bool advance(const IsTimeUp& isTimeUp, double microsecondsBetweenLooks);

 private:
  host::Evaluation evaluation_;
  StandIns standIns_;
};

/// The work of one flush, which the host or a device can do. It owns only its targets, so it must
/// be done, postponed or dropped before anything else changes the graph.
class Job {
 public:
  /// The nodes for which `isInput` holds are taken as given. Throws if the elements of one cannot
  /// be had.
  explicit Job(Request request, bool (Node::*isInput)() const = &Node::isSettled);
  Job(const Order& order, bool (Node::*isInput)() const);

  [[nodiscard]] const Subgraph& subgraph() const { return subgraph_; }
  [[nodiscard]] const Request& request() const { return request_; }
  /// The nodes that it computes, and their bytes.
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] std::int64_t bytes() const { return bytes_; }
  [[nodiscard]] int countInputs(bool (*holds)(const Node&)) const;
  [[nodiscard]] bool countsOnPromises() const;
  /// The inputs that are only on a device.
  [[nodiscard]] int downloads() const;
  /// About how many elements the heap would hold at once, if the host did it.
  [[nodiscard]] std::int64_t elementsOnHeap(host::Heap heap) const;
  /// About how long a laptop's core would take.
  [[nodiscard]] double hostMicroseconds() const;

  /// Leaves it without one if the time runs out.
  void makePlan(plan::PlanCache& plans, plan::Options options, const IsTimeUp& isTimeUp);
  /// None before `makePlan`.
  [[nodiscard]] const std::shared_ptr<const plan::Executable>& plan() const { return plan_; }

  /// If there is a plan, the host stores its very exports, as stand-ins. The device is needed only
  /// if there are `downloads`.
  void runOnHost(host::Heap heap, Device* device);
  HostRun beginOnHost(host::Heap heap, Device* device);
  /// Unless it `keepsHostCopies`, a large input that has been uploaded as it is gives that copy up.
  void draw(Device& device, plan::Observer* observer, bool keepsHostCopies);
  /// Draws it, and leaves it to be done.
  void drawInVain(Device& device, plan::Observer* observer) const;
  [[nodiscard]] Order putOff() const;
  /// Lets later jobs count on its exports as if it had been drawn.
  Promise postpone();

 private:
  void markComputed() const;
  HostRun::StandIns needExports();
  void uploadStandIns(Device& device) const;

  Request request_;
  Subgraph subgraph_;
  std::vector<plan::Need> needs_;
  int size_ = 0;
  std::int64_t bytes_ = 0;
  mutable std::optional<double> hostMicroseconds_;
  std::shared_ptr<const plan::Executable> plan_;
};

}  // namespace texel
