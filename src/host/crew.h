// Threads that help the page's own with a task. That thread never waits for one to start or to
// wake: it takes whatever pieces are left, and then waits only for those that are under way.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

namespace texel::host {

/// A platform says how its threads start, sleep and wake. All but `serve` is for the page's thread.
class Crew {
 public:
  virtual ~Crew() = default;

  /// How many threads, the page's among them, should share work that would take one so long. It
  /// starts workers once they would have paid for their start.
  int threadsFor(double nanoseconds);

  /// Calls `work(0)`. Meanwhile each worker that comes in time calls it with its own number, if
  /// that is below `threads`. When this returns, so has every call.
  void share(int threads, const std::function<void(int thread)>& work);

  /// For tests, whose tensors are small: all work is cut as finely as it can be, and shared.
  bool sharesAll = false;
  /// The pieces that workers have done.
  std::atomic<std::uint32_t> piecesTaken = 0;

  /// The one that shares all tasks. With none, the page's thread is alone.
  static inline Crew* current = nullptr;

 protected:
  using Signal = std::atomic<std::uint32_t>;

  /// A worker's life, which lasts until `dismiss`.
  void serve(int thread);
  void dismiss();

 private:
  [[nodiscard]] virtual int wantedThreads() const = 0;
  /// Has a new thread call `serve`. It need not ever do so. False if no more can be started.
  virtual bool startWorker(int thread) = 0;
  /// Uses no processor until `wakeAll`, unless the signal has another value already.
  virtual void sleep(Signal& signal, std::uint32_t value) = 0;
  virtual void wakeAll(Signal& signal) = 0;

  void announce();
  void awaitChange(std::uint32_t round, bool spins);

  /// It counts up when work opens and when it closes, so it is odd while workers may join.
  Signal round_ = 0;
  std::atomic<int> working_ = 0;
  std::atomic<int> sleeping_ = 0;
  std::atomic<int> threads_ = 1;
  std::atomic<bool> isDismissed_ = false;
  const std::function<void(int)>* work_ = nullptr;
  int started_ = 1;
  bool canStart_ = true;
  double nanosecondsAlone_ = 0;
};

}  // namespace texel::host
