#include "host/work.h"

#include <algorithm>
#include <utility>

#include "core/shape.h"
#include "host/crew.h"

namespace texel::host {
namespace {

/// Long beside a look at the clock, and short beside a frame.
constexpr double pieceNanoseconds = 20'000;
/// Each thread needs scratch of its own, and the heap never shrinks.
constexpr int mostSharedScratch = 1 << 20;

int piecesOf(const Task& task) { return ceilDivide(task.units, task.grain); }

/// No two threads' scratch shares a cache line.
int scratchStrideOf(const Task& task) { return roundUp(task.scratchWords, 16) + 16; }

void runPiece(const Task& task, int piece, Word* scratch) {
  const int first = piece * task.grain;
  task.run({first, first + std::min(task.grain, task.units - first)}, scratch);
}

}  // namespace

int grainOf(double nanoseconds) {
  if (Crew::current && Crew::current->sharesAll) return 1;
  return static_cast<int>(std::max(pieceNanoseconds / std::max(nanoseconds, 0.1), 1.0));
}

void Work::add(Task task) {
  if (task.grain == 0) task.grain = grainOf(task.nanoseconds);
  tasks_.push_back(std::move(task));
}

bool Work::advance(const IsTimeUpAfter& isTimeUp) {
  for (; current_ < tasks_.size(); ++current_, isStarted_ = false) {
    const Task& task = tasks_[current_];
    if (!std::exchange(isStarted_, true)) start(task);
    if (!(threads_ > 1 ? runShared(task, isTimeUp) : runAlone(task, isTimeUp))) return false;
  }
  tasks_.clear();
  buffers_.clear();
  owners_.clear();
  current_ = 0;
  return true;
}

void Work::start(const Task& task) {
  const int pieces = piecesOf(task);
  const bool isShareable =
      Crew::current && !task.isSerial && pieces > 1 && task.scratchWords <= mostSharedScratch;
  threads_ = isShareable ? Crew::current->threadsFor(task.units * task.nanoseconds) : 1;
  nextPiece_ = 0;
  const int words = (threads_ - 1) * scratchStrideOf(task) + task.scratchWords;
  if (std::ssize(scratch_.as()) < words) scratch_ = Buffer(words);
  if (threads_ == 1) return;
  if (std::ssize(portions_) != threads_) portions_ = std::vector<Portion>(threads_);
  const int each = ceilDivide(pieces, threads_);
  for (int thread = 0; thread < threads_; ++thread) {
    portions_[thread].next = thread * each;
    portions_[thread].end = std::min((thread + 1) * each, pieces);
  }
}

bool Work::runAlone(const Task& task, const IsTimeUpAfter& isTimeUp) {
  for (const int pieces = piecesOf(task); nextPiece_ < pieces;) {
    runPiece(task, nextPiece_++, scratch_.as().data());
    if (isTimeUp(task.grain * task.nanoseconds)) return false;
  }
  return true;
}

/// A thread that is done with its portion helps with the others. Only the page's has the clock.
bool Work::runShared(const Task& task, const IsTimeUpAfter& isTimeUp) {
  Crew& crew = *Crew::current;
  std::atomic<bool> isPaused = false;
  crew.share(threads_, [&](int thread) {
    Word* scratch = scratch_.as().data() + thread * scratchStrideOf(task);
    for (int turn = 0; turn < threads_; ++turn) {
      Portion& portion = portions_[(thread + turn) % threads_];
      for (int piece = 0; !isPaused && (piece = portion.next++) < portion.end;) {
        runPiece(task, piece, scratch);
        if (thread > 0) {
          ++crew.piecesTaken;
        } else if (isTimeUp(task.grain * task.nanoseconds)) {
          isPaused = true;
        }
      }
    }
  });
  return !isPaused;
}

}  // namespace texel::host
