#include "host/work.h"

#include <algorithm>

namespace texel::host {
namespace {

/// Long beside a look at the clock, and short beside a frame.
constexpr double pieceNanoseconds = 20'000;

}  // namespace

int grainOf(double nanoseconds) {
  return static_cast<int>(std::max(pieceNanoseconds / std::max(nanoseconds, 0.1), 1.0));
}

void Work::add(Task task) {
  if (task.grain == 0) task.grain = grainOf(task.nanoseconds);
  tasks_.push_back(std::move(task));
}

bool Work::advance(const std::function<bool()>& isTimeUp) {
  for (; current_ < tasks_.size(); ++current_, unitsDone_ = 0) {
    const Task& task = tasks_[current_];
    if (std::ssize(scratch_.as()) < task.scratchWords) scratch_ = Buffer(task.scratchWords);
    while (unitsDone_ < task.units) {
      const int end = unitsDone_ + std::min(task.grain, task.units - unitsDone_);
      task.run({unitsDone_, end}, scratch_.as().data());
      unitsDone_ = end;
      if (isTimeUp()) return false;
    }
  }
  tasks_.clear();
  buffers_.clear();
  owners_.clear();
  current_ = 0;
  return true;
}

}  // namespace texel::host
