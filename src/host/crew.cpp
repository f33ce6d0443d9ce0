#include "host/crew.h"

#include <algorithm>

namespace texel::host {
namespace {

/// Less work than two pieces is not worth sharing.
constexpr double leastShared = 30'000;
/// A worker is a whole JavaScript engine, which a page with less work than a frame's is spared.
constexpr double nanosecondsToStart = 10'000'000;
/// A network's layers follow one another within microseconds, and to wake a thread takes tens of
/// them. So a worker looks for more work this often before it sleeps. On two cores, not to look
/// made frames 5 to 16% slower, and to look four times as long gained nothing.
constexpr int spinsBeforeSleep = 100'000;

}  // namespace

int Crew::threadsFor(double nanoseconds) {
  if (nanoseconds < leastShared && !sharesAll) return 1;
  const int wanted = wantedThreads();
  if (started_ < wanted) nanosecondsAlone_ += nanoseconds;
  if (nanosecondsAlone_ >= nanosecondsToStart || sharesAll) {
    while (started_ < wanted && canStart_) {
      canStart_ = startWorker(started_);
      started_ += static_cast<int>(canStart_);
    }
  }
  return std::min(wanted, started_);
}

void Crew::share(int threads, const std::function<void(int)>& work) {
  /// Workers refer to the caller's stack, so not even an exception may leave before they have.
  struct Closing {
    Crew& crew;
    ~Closing() {
      ++crew.round_;
      // A page's thread may not sleep.
      while (crew.working_ > 0) {
      }
    }
  };
  work_ = &work;
  threads_ = threads;
  announce();
  const Closing closing{*this};
  work(0);
}

void Crew::announce() {
  ++round_;
  if (sleeping_ > 0) wakeAll(round_);
}

void Crew::serve(int thread) {
  for (std::uint32_t round = round_; !isDismissed_; round = round_) {
    if (round % 2 == 1) {
      ++working_;
      // If it is still open now, it cannot close without waiting for this thread.
      if (round_ == round && thread < threads_) (*work_)(thread);
      --working_;
    }
    awaitChange(round, thread < threads_);
  }
}

void Crew::awaitChange(std::uint32_t round, bool spins) {
  for (int spin = 0; spins && spin < spinsBeforeSleep; ++spin) {
    if (round_ != round) return;
  }
  ++sleeping_;
  sleep(round_, round);
  --sleeping_;
}

void Crew::dismiss() {
  threads_ = 1;
  isDismissed_ = true;
  announce();
}

}  // namespace texel::host
