#include "engine/scheduler.h"

#include <algorithm>
#include <set>

#include "core/error.h"
#include "ir/verify.h"

namespace texel {
namespace {

/// Reads elements that are on the host. It shares them, so it outlives whatever becomes of their
/// node.
class HostDownload final : public Download {
 public:
  explicit HostDownload(const Node& node) : elements_(node.host()), size_(node.size) {}

  void finish(const Sink& sink) override { pour(*elements_, size_, sink); }

 private:
  Elements elements_;
  int size_;
};

/// Whether some input is on a device, or would be if the device had done all earlier work.
bool followsDevice(const Job& job) {
  return job.countInputs([](const Node& node) { return !node.isAtHand(); }) > 0;
}

bool countsOnPromises(const Job& job) {
  return job.countInputs([](const Node& node) { return node.isPromised(); }) > 0;
}

}  // namespace

void Scheduler::setDevice(std::unique_ptr<Device> device) {
  cancelWaiting();
  processor_ = device ? std::make_unique<Processor>(std::move(device)) : nullptr;
}

void Scheduler::giveUp(std::string reason) {
  setDevice(nullptr);
  reasonForGivingUp_ = std::move(reason);
}

Processor& Scheduler::processor() const {
  require(reasonForGivingUp_.empty(), reasonForGivingUp_);
  require(processor_ != nullptr, "the WebGL context was lost, and no other is to be had yet");
  return *processor_;
}

const std::string& Scheduler::failure() const {
  return processor_ ? processor_->test.failure() : reasonForGivingUp_;
}

Device& Scheduler::device() {
  advanceTest(true);
  require(failure().empty(), failure());
  return *processor_->device;
}

void Scheduler::advanceTest(bool finishes) {
  Processor& gpu = processor();
  onDeviceUse();
  if (gpu.test.isDone()) return;
  const Features features = gpu.device->features;
  finishes ? gpu.test.finish() : gpu.test.advance();
  if (gpu.device->features == features && !isHostOnly()) return;
  // The plans so far counted on what the device turns out to lack.
  cancelWaiting();
  gpu.queue.clear();
}

void Scheduler::setStartsOnHost(bool startsOnHost) {
  if (std::exchange(startsOnHost_, startsOnHost) == startsOnHost || startsOnHost) return;
  drawWaiting();
  if (processor_ && !isQueuePromised_) processor_->queue.clear();
}

bool Scheduler::isStarting() const {
  if (isHostOnly()) return true;
  return mayUseHost() && !observedPlace &&
         (!processor_ || !processor_->test.isDone() || !processor_->queue.isEmpty());
}

void Scheduler::makePlan(Job& job) {
  const Device& device = *processor().device;
  plan::Options possible = options;
  possible.limits = device.limits();
  possible.usesHalf = options.usesHalf && device.features.storesHalves;
  possible.storesHalves = device.features.storesHalves;
  possible.storesGrids = device.features.storesGrids;
  try {
    job.makePlan(processor_->plans, std::move(possible));
  } catch (const plan::WrongPlan&) {
    // Tests must hear of it even if nobody reads the job's results.
    ++tally["wrongPlans"];
    throw;
  }
}

/// Whether any of them is not ready.
bool Scheduler::requestPrograms(Job& job) {
  makePlan(job);
  if (!processor_->queue.add(job.plan())) return false;
  onBuildingNeeded();
  return true;
}

double Scheduler::hostTimeOf(const Job& job) const {
  return host::estimateMicroseconds(job.subgraph()) * options.thresholds.hostWeight;
}

Place Scheduler::placeOf(Job& job) {
  if (isHostOnly()) return Place::Host;
  if (!mayUseHost()) return Place::Device;
  if (countsOnPromises(job)) {
    requestPrograms(job);
    return Place::Waiting;
  }
  const double roundTrip = options.profile.roundTripTime;
  if (!processor_ || (!followsDevice(job) && hostTimeOf(job) < roundTrip)) return Place::Host;
  if (!requestPrograms(job)) return Place::Device;
  if (job.request().isChore && job.downloads() > 0) return Place::Waiting;

  // The host goes on until it has lost as much time as linking takes. So a program that never
  // yields, and so never learns that its programs are ready, takes at most twice the least time.
  const double loss = processor_->hostMicroseconds + hostTimeOf(job) + job.downloads() * roundTrip -
                      job.plan()->microseconds;
  const bool suitsHost = loss < processor_->queue.microseconds() &&
                         job.elementsOnHeap() < options.thresholds.elementsOnHeap;
  return suitsHost ? Place::HostForNow : Place::Waiting;
}

void Scheduler::anticipate(Job& job) {
  if (isHostOnly() || !processor_) return;
  const bool isHeavy = hostTimeOf(job) >= options.profile.roundTripTime;
  if (isHeavy || (followsDevice(job) && isStarting())) requestPrograms(job);
}

void Scheduler::start(Request request) {
  Job job(std::move(request));
  if (job.size() == 0) return;
  if (!isRehearsing_) {
    bytesStarted += job.bytes();
    run(std::move(job), true);
  } else if (!isHostOnly()) {
    requestPrograms(job);
    waiting_.push_back(job.postpone());
  }
}

void Scheduler::compute(Request request) {
  drawPostponed();
  Job job(std::move(request));
  if (job.size() > 0) run(std::move(job), false);
}

void Scheduler::computeOnHost(std::vector<NodeRef> targets) {
  Job job(Request{std::move(targets)}, &Node::isLeaf);
  if (job.size() == 0) return;
  // A kernel may have looked through a view, at a source that is only on the device.
  job.runOnHost(host::Heap::Keeps, job.downloads() > 0 ? &device() : nullptr);
}

void Scheduler::run(Job job, bool mayWait) {
  Place place = job.request().destination ? Place::Device : placeOf(job);
  if (observedPlace && !isHostOnly()) {
    observedPlace = std::max(*observedPlace, std::exchange(place, Place::Device));
  }
  if (place == Place::Host || place == Place::HostForNow) {
    runOnHost(job, place == Place::HostForNow);
  } else if (place == Place::Waiting && mayWait) {
    waiting_.push_back(job.postpone());
    if (std::ssize(waiting_) > options.thresholds.waitingJobs) drawWaiting();
  } else if (!processor().test.isDone() || countsOnPromises(job)) {
    // These change the graph and the device's features, so the job is made anew.
    advanceTest(true);
    if (countsOnPromises(job)) drawPostponed();
    Job again(job.request());
    if (again.size() > 0) run(std::move(again), mayWait);
  } else {
    draw(job);
  }
}

void Scheduler::runOnHost(Job& job, bool isForNow) {
  Device* const source = job.downloads() > 0 ? &device() : nullptr;
  if (isForNow) {
    const double microseconds = hostTimeOf(job);
    processor_->hostMicroseconds += microseconds;
    ++tally["hostForNow"];
    // The page stands still meanwhile anyway, and may never give the queue a turn.
    if (!processor_->hasHadTurn) {
      processor_->queue.startLinking(microseconds);
      processor_->device->submit();
    }
  }
  job.runOnHost(isHostOnly() ? host::Heap::Keeps : host::Heap::Lends, source);
}

void Scheduler::draw(Job& job) {
  Device& gpu = device();
  if (!job.plan()) makePlan(job);
  for (std::size_t index = 0; index < plan::optimizationNames.size(); ++index) {
    if (job.plan()->applied.has(plan::Optimization(index))) ++tally[plan::optimizationNames[index]];
  }
  tally["standIns"] += job.countInputs([](const Node& node) { return node.isStandIn(); });
  job.draw(gpu, observer, keepsHostCopies);
  setReady(*job.plan());
  // A loop that paints is paced by its page. Any other must not run far ahead of the device.
  int& nodes = processor_->nodesSinceWait;
  nodes = job.request().destination ? 0 : nodes + job.size();
  if (nodes <= 2 * options.thresholds.deferredNodes) return;
  nodes = 0;
  gpu.drain();
}

void Scheduler::drawWaiting() {
  if (!isRehearsing_) drawPostponed();
}

void Scheduler::drawPostponed() {
  if (waiting_.empty()) return;
  advanceTest(true);
  try {
    for (const Promise& promise : waiting_) promise.plan->startLinking();
    for (; !waiting_.empty(); waiting_.pop_front()) {
      waiting_.front().withdraw();
      Job job(waiting_.front());
      if (job.size() > 0) draw(job);
      ++tally["waitingJobs"];
    }
  } catch (const std::exception&) {
    cancelWaiting();
  }
}

void Scheduler::cancelWaiting() {
  for (const Promise& promise : std::exchange(waiting_, {})) promise.withdraw();
}

std::unique_ptr<Download> Scheduler::download(const NodeRef& node, Timing timing) {
  if (!node->isLeaf()) compute({{node}});
  if (node->host()) return std::make_unique<HostDownload>(*node);
  require(!node->isLost(), dataIsGone);
  processor().nodesSinceWait = 0;
  return device().download(node->device(), timing);
}

int Scheduler::advance() {
  Processor& gpu = processor();
  // The driver may take as long as the host's frames have held the page up.
  const double microseconds = std::exchange(gpu.hostMicroseconds, 0);
  const int count = gpu.queue.count();
  // Links that the host's frames started since the fence would hold up any question.
  if (!std::exchange(gpu.hasHadTurn, true) && count > 0) return count;
  if (!gpu.test.isDone()) {
    advanceTest(false);
    return count;
  }
  onDeviceUse();
  gpu.queue.advance(*gpu.device, microseconds);
  if (!gpu.queue.isEmpty()) return count;
  gpu.hasHadTurn = isQueuePromised_ = false;
  drawWaiting();
  return -1;
}

void Scheduler::finishBuilding() {
  advanceTest(true);
  processor_->queue.finish(*processor_->device);
}

void Scheduler::beginRehearsal() {
  drawWaiting();
  isRehearsing_ = true;
}

int Scheduler::endRehearsal() {
  std::set<const GpuProgram*> programs;
  for (const Promise& promise : waiting_) {
    for (const plan::Dispatch& dispatch : promise.plan->dispatches) {
      programs.insert(dispatch.program.get());
    }
  }
  cancelWaiting();
  isRehearsing_ = false;
  isQueuePromised_ = true;
  return static_cast<int>(programs.size());
}

}  // namespace texel
