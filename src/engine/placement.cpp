// The part of the scheduler that chooses where a job runs.
#include <algorithm>

#include "core/error.h"
#include "engine/scheduler.h"

namespace texel {
namespace {

/// A host that has been chosen may take this many times what one that only stands in may: 512 MiB.
constexpr std::int64_t roomOfChosenHost = 8;

/// A page that has given the queue no turn in this many microseconds has stopped yielding.
constexpr double longestTurn = 2e6;

bool isSoftware(const Profile& profile) { return profile.name == std::string_view("software"); }

/// Whether some input is on a device, or would be if the device had done all earlier work.
bool followsDevice(const Job& job) {
  return job.countInputs([](const Node& node) { return !node.isAtHand(); }) > 0;
}

}  // namespace

Side Scheduler::side() const {
  if (!startsOnHost_ || prefersGpu) return Side::Gpu;
  return pacer_.side() == Side::Trying && isSoftware(options.profile) ? Side::Host : pacer_.side();
}

bool Scheduler::isTrying() const { return side() == Side::Trying && isHeavy(pacer_.heaviest()); }

Standing Scheduler::standing() const {
  if (isHostOnly()) return Standing::Failed;
  if (side() != Side::Gpu && pacer_.favoursHost()) return Standing::HostIsFaster;
  if (side() == Side::Host) return Standing::Software;
  if (!processor_) return Standing::Lost;
  const bool isReady = processor_->test.isDone() && processor_->queue.isEmpty() && !isTrying();
  return isReady ? Standing::Gpu : Standing::Starting;
}

bool Scheduler::isStarting() const {
  return isHostOnly() || (mayUseHost() && !observedPlace && standing() != Standing::Gpu);
}

double Scheduler::hostTimeOf(const Job& job) const {
  return job.hostMicroseconds() * options.thresholds.hostWeight;
}

bool Scheduler::isHeavy(double hostTime) const { return hostTime >= options.profile.roundTripTime; }

/// Whether it is the host's for good, and so needs no plan.
bool Scheduler::staysOnHost(const Job& job) const {
  if (isHostOnly()) return true;
  if (!mayUseHost() || job.request().destination || job.countsOnPromises()) return false;
  if (!processor_ || (!followsDevice(job) && !isHeavy(hostTimeOf(job)))) return true;
  return side() == Side::Host && (!job.request().isChore || job.downloads() == 0) &&
         job.elementsOnHeap(host::Heap::Keeps) <
             roomOfChosenHost * options.thresholds.elementsOnHeap;
}

Place Scheduler::placeOf(Job& job) {
  if (staysOnHost(job)) return Place::Host;
  if (!mayUseHost()) return Place::Device;
  const bool isReady = !requestPrograms(job);
  if (job.countsOnPromises()) return Place::Waiting;
  if (isReady && side() != Side::Trying) return Place::Device;
  const double hostTime = hostTimeOf(job);
  const bool fitsHeap = job.elementsOnHeap(host::Heap::Lends) < options.thresholds.elementsOnHeap;
  if (isReady) {
    const bool awaitsProbe = (isTrying() || isHeavy(hostTime)) && job.downloads() == 0;
    return awaitsProbe && fitsHeap ? Place::HostForNow : Place::Device;
  }
  if (!fitsHeap || (job.request().isChore && job.downloads() > 0)) return Place::Waiting;
  // The host goes on until it has lost as much time as linking takes. So a program that never
  // yields, and so never learns that its programs are ready, takes at most twice the least time.
  const double loss = processor_->hostMicroseconds + hostTime +
                      job.downloads() * options.profile.roundTripTime - job.plan()->microseconds;
  // Frames like those so far stay on the host until the probe, however few programs are left.
  const bool goesOn = isTrying() && processor_->isBuilding() && hostTime <= 2 * pacer_.heaviest();
  const double linking = processor_->queue.microseconds() + (goesOn ? longestTurn + hostTime : 0);
  return loss < linking ? Place::HostForNow : Place::Waiting;
}

void Scheduler::anticipate(Job& job) {
  if (isHostOnly() || !processor_ || side() == Side::Host) return;
  if (isHeavy(hostTimeOf(job)) || (followsDevice(job) && isStarting())) requestPrograms(job);
}

bool Scheduler::isDueForProbe(Job& job) {
  const double work = hostTimeOf(job);
  return side() == Side::Trying && !processor_->isBuilding() && isHeavy(work) &&
         pacer_.wantsProbe(work) && !requestPrograms(job);
}

void Scheduler::probe(const Job& job) {
  ++tally["probes"];
  pacer_.beginProbe(hostTimeOf(job));
  try {
    job.drawInVain(device(), observer);
    onProbe();
  } catch (const Error&) {
    pacer_.noteProbe(INFINITY, true);
  }
}

// One round trip is not held against the device: the page's thread is free meanwhile.
void Scheduler::noteWait(double microseconds) {
  if (!processor_ || processor_->isBuilding()) return pacer_.forgetDraws();
  pacer_.noteWait(std::max(microseconds - options.profile.roundTripTime, 0.0));
}

void Scheduler::noteProbe(double microseconds, bool hasEnded) {
  pacer_.noteProbe(std::max(microseconds - options.profile.roundTripTime, 0.0), hasEnded);
}

}  // namespace texel
