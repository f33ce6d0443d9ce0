// How the host's work is cut up. The cuts depend on sizes alone, so a result has the same bits
// wherever the work is paused, and however many threads share it.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

#include "core/buffer.h"
#include "core/pause.h"

namespace texel::host {

template <typename Value>
inline constexpr int wordsIn = sizeof(Value) / 4;

/// From `first` up to, but without, `end`.
struct Range {
  int first;
  int end;

  [[nodiscard]] int size() const { return end - first; }
};

/// Calls visit(line, part) for the part of a range that lies in each line of `length`.
void forEachLine(Range range, int length, const auto& visit) {
  for (int line = range.first / length, at = range.first; at < range.end; ++line) {
    const int start = line * length;
    const int count = std::min(length - (at - start), range.end - at);
    visit(line, Range{at - start, at - start + count});
    at += count;
  }
}

/// A loop over units, such as rows or pixels, which is run a piece at a time.
struct Task {
  int units = 1;
  /// About how long a unit takes; see estimate.cpp.
  double nanoseconds = 0;
  /// The units in a piece. If it is 0, their time decides.
  int grain = 0;
  int scratchWords = 0;
  /// The pieces run in order, on the page's thread, and the scratch lasts from one to the next.
  /// Those of any other task may run on any thread, so they must not allocate, throw, or read
  /// from outside the heap.
  bool isSerial = false;
  std::function<void(Range units, Word* scratch)> run;
};

/// The units that make a piece, if each takes this long.
int grainOf(double nanoseconds);

/// Tasks, each of which starts when the one before it has ended, and the memory that they use.
class Work {
 public:
  void add(Task task);

  /// Gives room that lasts as long as the tasks. It starts out unset.
  template <typename Element = Word>
  std::span<Element> allocate(int count) {
    Word* room = buffers_.emplace_back(count * wordsIn<Element>).as().data();
    return {reinterpret_cast<Element*>(room), static_cast<std::size_t>(count)};
  }

  void keep(std::shared_ptr<const void> owner) { owners_.push_back(std::move(owner)); }

  /// Runs pieces until all are done, and then drops the tasks and their memory; or until the time
  /// is up, which is asked after each piece. Says whether all are done.
  bool advance(const IsTimeUpAfter& isTimeUp);

 private:
  /// The pieces with which one thread starts. They are neighbours, so the thread tends to find in
  /// its own cache what it wrote for the task before. Each has a cache line to itself.
  struct alignas(64) Portion {
    std::atomic<int> next;
    int end;
  };

  void start(const Task& task);
  bool runAlone(const Task& task, const IsTimeUpAfter& isTimeUp);
  bool runShared(const Task& task, const IsTimeUpAfter& isTimeUp);

  std::vector<Task> tasks_;
  std::vector<Buffer> buffers_;
  std::vector<std::shared_ptr<const void>> owners_;
  Buffer scratch_;
  std::size_t current_ = 0;
  bool isStarted_ = false;
  int threads_ = 1;
  int nextPiece_ = 0;  ///< Of a task that is not shared.
  std::vector<Portion> portions_;
};

}  // namespace texel::host
