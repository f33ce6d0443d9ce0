#pragma once

#include <memory>
#include <vector>

#include "runtime/executable.h"

namespace texel {

/// Makes programs ready in the background: each is linked, and then drawn once to one texel of its
/// real targets. Drivers do both in the process that also composites the page, so they get little
/// at a time. No program counts as ready before all are, so that a frame does not change sides.
class ProgramQueue {
 public:
  /// Queues those of a plan's programs that are not ready. False if there are none.
  bool add(const std::shared_ptr<const plan::Executable>& plan);
  /// Starts linking as much as takes the driver about this long, and one program at the least.
  void startLinking(double microseconds);
  /// Does about that much of the work, without waiting, if a fence has passed since the last call.
  /// Throws, once, for a program that the driver refuses.
  void advance(Device& device, double microseconds);
  /// Does all the work, and waits for the linker.
  void finish(Device& device);
  void clear() { entries_.clear(); }

  [[nodiscard]] bool isEmpty() const { return entries_.empty(); }
  /// The programs that have not been drawn yet, and about how long they will take.
  [[nodiscard]] int count() const;
  [[nodiscard]] double microseconds() const;

 private:
  enum class Stage : std::uint8_t { Queued, Linking, Linked, Drawn };

  struct Entry {
    std::shared_ptr<const plan::Executable> plan;
    const plan::Dispatch* dispatch;
    Format format;
    double microseconds;
    Stage stage = Stage::Queued;
  };

  void drawLinked(Device& device, double microseconds, bool waits);

  std::vector<Entry> entries_;
};

/// Notes that a plan has been drawn for real.
void setReady(const plan::Executable& plan);

}  // namespace texel
