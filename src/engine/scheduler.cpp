#include "engine/scheduler.h"

#include <algorithm>
#include <chrono>
#include <set>

#include "core/error.h"
#include "ir/verify.h"

namespace texel {

double Scheduler::steadyMicroseconds() {
  const auto time = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration<double, std::micro>(time).count();
}

void Scheduler::setDevice(std::unique_ptr<Device> device) {
  cancelWaiting();
  pacer_.cancelProbe();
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

void Scheduler::makePlan(Job& job, const IsTimeUp& isTimeUp) {
  if (job.plan()) return;
  const Device& device = *processor().device;
  plan::Options possible = options;
  possible.limits = device.limits();
  possible.usesHalf = options.usesHalf && device.features.storesHalves;
  possible.storesHalves = device.features.storesHalves;
  possible.storesGrids = device.features.storesGrids;
  try {
    job.makePlan(processor_->plans, std::move(possible), isTimeUp);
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

IsTimeUp Scheduler::beginSlice(double share) const {
  const double end = now() + share * options.thresholds.sliceMicroseconds;
  return [this, end] { return now() >= end; };
}

void Scheduler::start(Request request) {
  const bool mayPause =
      request.mayPause && (isHostOnly() || mayUseHost()) && !observedPlace && !isRehearsing_;
  if (!mayPause) finishPaused();
  Job job(std::move(request));
  if (job.size() == 0) return;
  if (isRehearsing_) {
    if (isHostOnly()) return;
    requestPrograms(job);
    return waiting_.push_back(job.postpone());
  }
  bytesStarted += job.bytes();
  Task task;
  // The first slice is short, since the page has just stood still while the job was recorded.
  if (paused_.empty() && run(job, task, true, mayPause ? beginSlice(0.25) : nullptr)) return;
  if (!task.run) task.order = job.putOff();
  paused_.push_back(std::move(task));
  ++tally["pauses"];
  if (std::ssize(paused_) > options.thresholds.waitingJobs) finishPaused();
}

void Scheduler::resume(const IsTimeUp& isTimeUp) {
  while (!paused_.empty()) {
    Task& task = paused_.front();
    try {
      if (task.run) {
        if (!goOnOnHost(task, isTimeUp)) return;
      } else if (Job job(task.order, &Node::isSettled); job.size() > 0) {
        if (!run(job, task, true, isTimeUp)) return;
      }
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    }
    paused_.pop_front();
    if (mustPause(isTimeUp)) return;
  }
}

void Scheduler::compute(Request request) {
  finishPaused();
  drawPostponed();
  Job job(std::move(request));
  Task task;
  if (job.size() > 0) run(job, task, false, nullptr);
}

void Scheduler::computeOnHost(std::vector<NodeRef> targets) {
  Job job(Request{std::move(targets)}, &Node::isLeaf);
  if (job.size() == 0) return;
  // A kernel may have looked through a view, at a source that is only on the device.
  job.runOnHost(host::Heap::Keeps, job.downloads() > 0 ? &device() : nullptr);
}

bool Scheduler::run(Job& job, Task& task, bool mayWait, const IsTimeUp& isTimeUp) {
  if (isTimeUp && !staysOnHost(job)) {
    makePlan(job, isTimeUp);
    if (!job.plan()) return false;
  }
  Place place = job.request().destination ? Place::Device : placeOf(job);
  if (observedPlace && !isHostOnly()) {
    observedPlace = std::max(*observedPlace, std::exchange(place, Place::Device));
  }
  const bool isTested = place != Place::Host && processor().test.isDone();
  const bool probes = place == Place::HostForNow && isTested && isDueForProbe(job);
  if (isTimeUp && isTested && (probes || place == Place::Device) &&
      !plan::uploadConstants(*job.plan(), job.subgraph(), device(), isTimeUp)) {
    return false;
  }
  if (probes) probe(job);
  if (place == Place::Host || place == Place::HostForNow) {
    return runOnHost(job, task, place == Place::HostForNow, isTimeUp);
  }
  if (place == Place::Waiting && mayWait) {
    waiting_.push_back(job.postpone());
    if (std::ssize(waiting_) > options.thresholds.waitingJobs) drawPostponed();
  } else if (!isTested || job.countsOnPromises()) {
    // These change the graph and the device's features, so the job is made anew.
    advanceTest(true);
    if (job.countsOnPromises()) drawPostponed();
    Job again(job.request());
    if (again.size() > 0) run(again, task, mayWait, nullptr);
  } else {
    draw(job);
  }
  return true;
}

bool Scheduler::runOnHost(Job& job, Task& task, bool isForNow, const IsTimeUp& isTimeUp) {
  Device* const source = job.downloads() > 0 ? &device() : nullptr;
  if (isForNow) {
    const double microseconds = hostTimeOf(job);
    ++tally["hostForNow"];
    if (!processor_->queue.isEmpty()) processor_->hostMicroseconds += microseconds;
    // The page stands still meanwhile anyway, and may never give the queue a turn.
    if (!processor_->hasHadTurn) {
      processor_->queue.startLinking(microseconds);
      processor_->device->submit();
    }
  }
  if (isTimed() && !isHostOnly()) {
    pacer_.noteJob(hostTimeOf(job));
    if (isHeavy(hostTimeOf(job))) task.work = hostTimeOf(job);
  }
  const bool isChosen = isHostOnly() || side() == Side::Host || (isTimed() && pacer_.favoursHost());
  const host::Heap heap = isChosen ? host::Heap::Keeps : host::Heap::Lends;
  const double start = now();
  // To pause, it has to have all its downloads on the heap at once. Else they take turns there.
  if (isTimeUp && job.downloads() <= 1) {
    task.run = job.beginOnHost(heap, source);
    task.order = {};
  } else {
    job.runOnHost(heap, source);
  }
  task.microseconds = now() - start;
  if (task.run) return goOnOnHost(task, isTimeUp);
  endOnHost(task);
  return true;
}

bool Scheduler::goOnOnHost(Task& task, const IsTimeUp& isTimeUp) {
  const double start = now();
  // To look at the clock after every piece took 5% of a frame.
  constexpr double looksInSlice = 50;
  const bool isDone =
      task.run && task.run->advance(isTimeUp, options.thresholds.sliceMicroseconds / looksInSlice);
  task.microseconds += now() - start;
  if (isDone) endOnHost(task);
  return isDone;
}

void Scheduler::endOnHost(const Task& task) {
  ++jobsOnHost;
  if (task.work > 0) pacer_.noteHost(task.work, task.microseconds);
}

void Scheduler::draw(Job& job) {
  Device& gpu = device();
  makePlan(job);
  for (std::size_t index = 0; index < plan::optimizationNames.size(); ++index) {
    if (job.plan()->applied.has(plan::Optimization(index))) ++tally[plan::optimizationNames[index]];
  }
  tally["standIns"] += job.countInputs([](const Node& node) { return node.isStandIn(); });
  const double work = isTimed() && !job.request().destination ? hostTimeOf(job) : 0;
  const double start = work > 0 ? now() : 0;
  job.draw(gpu, observer, keepsHostCopies);
  ++jobsOnDevice;
  setReady(*job.plan());
  if (work > 0) {
    pacer_.noteJob(work);
    if (side() == Side::Trying && isHeavy(work)) pacer_.chooseGpu();
    // Light work takes the GPU far longer than the host, and says nothing about heavy work.
    if (side() == Side::Gpu && isHeavy(pacer_.heaviest())) pacer_.noteDraws(work, now() - start);
  }
  // A loop that paints is paced by its page. Any other must not run far ahead of the device.
  int& nodes = processor_->nodesSinceWait;
  nodes = job.request().destination ? 0 : nodes + job.size();
  if (nodes <= 2 * options.thresholds.deferredNodes) return;
  nodes = 0;
  const double drawn = now();
  gpu.drain();
  noteWait(now() - drawn);
}

void Scheduler::drawWaiting() {
  finishPaused();
  if (!isRehearsing_) drawPostponed();
}

void Scheduler::drawPostponed() {
  if (waiting_.empty()) return;
  advanceTest(true);
  try {
    for (const Promise& promise : waiting_) promise.plan->startLinking();
    for (; !waiting_.empty(); waiting_.pop_front()) {
      waiting_.front().withdraw();
      Job job(waiting_.front(), &Node::isLeaf);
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

int Scheduler::advance(bool isHidden) {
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
  gpu.queue.advance(*gpu.device, isHidden ? INFINITY : microseconds);
  if (!gpu.queue.isEmpty()) return count;
  gpu.hasHadTurn = isQueuePromised_ = false;
  if (!isRehearsing_) drawPostponed();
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
  if (!programs.empty()) pacer_.chooseGpu();
  return static_cast<int>(programs.size());
}

}  // namespace texel
