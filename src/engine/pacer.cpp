#include "engine/pacer.h"

#include <algorithm>
#include <utility>

namespace texel {
namespace {

/// Several frames, and far longer than a browser's clock is coarse.
constexpr double roundTime = 200e3;
/// The GPU leaves the page's thread free, so it is chosen while it takes up to the first of these
/// times as long as the host, and left past the second. Rounds differ by less than the gap.
constexpr double nearTie = 1.1;
constexpr double clearLoss = 1.35;
/// The first frames run on code that is not yet optimized, pack their weights anew each time, and
/// share the cores with the driver's compiler. The benchmark's models take 1.5 to 3 times as long.
constexpr double coldness = 2;
/// A try of the slower side may take a fiftieth of the time.
constexpr double spacing = 50;
constexpr double leastPatience = 5e6;
constexpr double mostPatience = 600e6;

}  // namespace

void Pacer::Pace::add(double moreWork, double moreTime) {
  work += moreWork;
  time += moreTime;
}

bool Pacer::Pace::endRound() {
  if (time < roundTime) return false;
  latest = {latest[1], std::exchange(time, 0) / std::exchange(work, 0)};
  return ++rounds >= std::ssize(latest);
}

double Pacer::hostPace() const {
  if (std::isfinite(host_.value())) return host_.value();
  return firstFrames_.work > 0 ? firstFrames_.time / firstFrames_.work / coldness : 1;
}

void Pacer::moveTo(Side side) {
  if (std::exchange(side_, side) == side) return;
  probe_.reset();
  probes_ = 0;
  if (side == Side::Trying) return;
  hasHostWon_ = side == Side::Host;
  for (Pace* pace : {&host_, &gpu_}) *pace = {.latest = pace->latest};
  timeOnSide_ = 0;
  triedWork_ = heaviest_;
  const double cost = side == Side::Host ? 2 * gpu_.value() * heaviest_ : 0;
  patience_ = std::clamp(std::fmax(2 * patience_, spacing * cost), leastPatience, mostPatience);
}

void Pacer::noteJob(double work) { heaviest_ = std::max(work, 0.9 * heaviest_); }

void Pacer::noteHost(double work, double time) {
  if (side_ == Side::Trying) {
    firstFrames_.add(work, time);
    // A program that never yields cannot hear of a probe. It has to try the GPU with real frames.
    if (probe_) probe_->unheardFor += time;
    if (probe_ && probe_->unheardFor > 2 * roundTime + time) moveTo(Side::Gpu);
  }
  if (side_ != Side::Host) return;
  host_.add(work, time);
  timeOnSide_ += time;
  if (!host_.endRound()) return;
  // A GPU gains most on large jobs, so its loss on much smaller ones says little.
  const double patience = heaviest_ > 4 * triedWork_ ? 0 : patience_;
  if (gpu_.value() <= nearTie * hostPace()) {
    moveTo(Side::Gpu);
  } else if (timeOnSide_ > patience) {
    moveTo(Side::Trying);
  }
}

void Pacer::noteWait(double time) {
  if (side_ != Side::Gpu || gpu_.work == 0) return;
  gpu_.time += time;
  const double roundsTime = gpu_.time;
  const int rounds = gpu_.rounds;
  const bool isKnown = gpu_.endRound();
  if (gpu_.rounds > rounds) timeOnSide_ += roundsTime;
  if (!isKnown) return;
  // The host may have been timed in a bad moment, but hardly at under half its speed.
  const double limit = timeOnSide_ > patience_ && std::isfinite(host_.value()) ? 0.5 : clearLoss;
  if (gpu_.value() > limit * hostPace()) moveTo(Side::Host);
}

bool Pacer::wantsProbe(double work) const {
  return side_ == Side::Trying && !probe_ && 2 * work >= heaviest_;
}

void Pacer::noteProbe(double time, bool hasEnded) {
  if (!probe_) return;
  probe_->unheardFor = -INFINITY;
  if (!hasEnded) return;
  const double pace = time / probe_->work;
  probe_.reset();
  gpu_.latest = {probes_ > 0 ? gpu_.latest[1] : pace, pace};
  // The first probe also pays for new textures, so a slow one gets a second chance.
  if (pace <= nearTie * hostPace()) {
    moveTo(Side::Gpu);
  } else if (++probes_ == 2) {
    moveTo(Side::Host);
  }
}

}  // namespace texel
