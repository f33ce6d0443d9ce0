#include "engine/scheduler.h"

#include <algorithm>

#include "core/error.h"
#include "engine/host_download.h"
#include "host/evaluate.h"

namespace texel {
namespace {

/// The bounds on what a program that never reads, or never yields, may pile up.
constexpr int maxNodesWithoutWait = 16384;
constexpr std::size_t maxWaitingJobs = 32;
/// The heap never shrinks, so the host takes none of the device's work that would fill 64 MiB of
/// it.
constexpr int tooManyElementsOnHeap = 1 << 24;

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

std::string Scheduler::failure() const {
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
  return mayUseHost() && !observer &&
         (!processor_ || !processor_->test.isDone() || !processor_->queue.isEmpty());
}

void Scheduler::makePlan(Job& job) {
  const Device& device = *processor().device;
  plan::Options possible = options;
  possible.limits = device.limits();
  possible.usesHalf = options.usesHalf && device.features.storesHalves;
  possible.storesHalves = device.features.storesHalves;
  possible.storesGrids = device.features.storesGrids;
  possible.isTraining = job.keepsHeavy();
  job.makePlan(processor_->plans, possible);
}

/// Whether any of them is not ready.
bool Scheduler::requestPrograms(Job& job) {
  makePlan(job);
  if (!processor_->queue.add(job.plan())) return false;
  onBuildingNeeded();
  return true;
}

Place Scheduler::placeOf(Job& job) {
  if (isHostOnly()) return Place::Host;
  if (!mayUseHost()) return Place::Device;
  if (hasWaiting() && job.overlapsEarlierJob()) {
    requestPrograms(job);
    return Place::Waiting;
  }
  const auto hostTime = [&] { return host::estimateMicroseconds(job.subgraph()); };
  const double roundTrip = options.profile.roundTripTime;
  if (!processor_ || (!job.followsDevice() && hostTime() < roundTrip)) return Place::Host;
  if (!requestPrograms(job)) return Place::Device;

  // The host goes on until it has lost as much time as linking takes. So a program that never
  // yields, and so never learns that its programs are ready, takes at most twice the least time.
  const double loss = processor_->hostMicroseconds + hostTime() + job.downloads() * roundTrip -
                      job.plan()->microseconds();
  const bool suitsHost =
      loss < processor_->queue.microseconds() && job.elementsOnHeap() < tooManyElementsOnHeap;
  return suitsHost ? Place::HostForNow : Place::Waiting;
}

void Scheduler::anticipate(Job& job) {
  if (isHostOnly() || !processor_) return;
  const bool isHeavy = host::estimateMicroseconds(job.subgraph()) >= options.profile.roundTripTime;
  if (isHeavy || (job.followsDevice() && isStarting())) requestPrograms(job);
}

void Scheduler::start(std::span<const NodeRef> targets, bool keepsHeavy) {
  Job job(targets, keepsHeavy);
  if (job.size() == 0) return;
  if (!isRehearsing_) {
    if (!run(std::move(job), true)) start(targets, keepsHeavy);
  } else if (!isHostOnly()) {
    requestPrograms(job);
    waiting_.emplace_back(std::move(job)).postpone();
  }
}

void Scheduler::compute(std::span<const NodeRef> targets, bool keepsHeavy) {
  drawPostponed();
  Job job(targets, keepsHeavy, [](const Node& node) { return node.isLeaf(); });
  if (job.size() > 0 && !run(std::move(job), false)) compute(targets, keepsHeavy);
}

bool Scheduler::run(Job job, bool mayWait) {
  const bool exports = job.exports();
  Place place = exports ? Place::Device : placeOf(job);
  if (observer && !isHostOnly()) {
    observedPlace = std::max(observedPlace, std::exchange(place, Place::Device));
  }
  if (place == Place::Host || place == Place::HostForNow) {
    runOnHost(job, place == Place::HostForNow);
  } else if (place == Place::Waiting && mayWait) {
    waiting_.emplace_back(std::move(job)).postpone();
    if (waiting_.size() > maxWaitingJobs) drawWaiting();
  } else if (!processor().test.isDone()) {
    advanceTest(true);
    return false;
  } else if (hasWaiting() && job.overlapsEarlierJob()) {
    drawWaiting();
    return false;
  } else {
    if (!job.plan()) makePlan(job);
    draw(job);
    // A loop that draws is paced by its page.
    if (exports) processor_->nodesSinceWait = 0;
    dropHostCopies();
  }
  return true;
}

void Scheduler::runOnHost(Job& job, bool isForNow) {
  if (job.downloads() > 0) job.downloadInputs(device());
  if (isForNow) {
    const double microseconds = host::estimateMicroseconds(job.subgraph());
    processor_->hostMicroseconds += microseconds;
    // The page stands still meanwhile anyway, and may never give the queue a turn.
    if (!processor_->hasHadTurn) {
      processor_->queue.startLinking(microseconds);
      processor_->device->submit();
    }
  }
  job.runOnHost(isHostOnly() ? host::Heap::Keeps : host::Heap::Lends);
}

void Scheduler::draw(const Job& job) {
  const Subgraph& subgraph = job.subgraph();
  for (int index = 0; !keepsHostCopies && index < subgraph.size(); ++index) {
    if (subgraph[index].external) uploaded_.emplace_back(&subgraph[index]);
  }
  const bool isDue =
      !job.exports() && processor_->nodesSinceWait + job.size() > maxNodesWithoutWait;
  job.draw(device(), observer);
  setReady(*job.plan());
  processor_->nodesSinceWait = isDue ? 0 : processor_->nodesSinceWait + job.size();
  if (isDue) device().drain();
}

/// The plans of waiting jobs count on the copies.
void Scheduler::dropHostCopies() {
  if (!waiting_.empty()) return;
  for (const NodeRef& node : std::exchange(uploaded_, {})) {
    const auto whole = std::ranges::find_if(
        node->uploads, [](const Upload& upload) { return upload.recipe.empty(); });
    if (whole == node->uploads.end()) continue;
    node->result = whole->storage;
    node->uploads.clear();
    node->external.reset();
  }
}

void Scheduler::drawWaiting() {
  if (!isRehearsing_) drawPostponed();
}

void Scheduler::drawPostponed() {
  if (waiting_.empty()) return;
  advanceTest(true);
  try {
    for (const Job& job : waiting_) {
      for (const plan::Step& step : job.plan()->steps) step.program->startLinking();
    }
    for (; !waiting_.empty(); waiting_.erase(waiting_.begin())) {
      requireComputable(waiting_.front().subgraph());
      draw(waiting_.front());
    }
  } catch (const std::exception&) {
    cancelWaiting();
  }
  dropHostCopies();
}

void Scheduler::cancelWaiting() {
  for (const Job& job : std::exchange(waiting_, {})) job.cancel();
}

std::unique_ptr<Download> Scheduler::download(const NodeRef& node, Timing timing) {
  if (!node->isLeaf()) compute({&node, 1}, false);
  if (node->isOnHost()) return std::make_unique<HostDownload>(node);
  requireComputable(Subgraph({&node, 1}, &Node::isLeaf));
  processor().nodesSinceWait = 0;
  return device().download(node->result, timing);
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
  std::vector<const Program*> programs;
  for (const Job& job : waiting_) {
    for (const plan::Step& step : job.plan()->steps) {
      const Program* program = step.program.get();
      if (std::ranges::find(programs, program) == programs.end()) programs.push_back(program);
    }
  }
  cancelWaiting();
  isRehearsing_ = false;
  isQueuePromised_ = true;
  return static_cast<int>(programs.size());
}

}  // namespace texel
