#pragma once

#include <memory>

#include "engine/program_queue.h"
#include "runtime/plan_cache.h"
#include "runtime/self_test.h"

namespace texel {

/// A device with all that is known of it and made for it. This goes when its context is lost.
struct Processor {
  explicit Processor(std::unique_ptr<Device> owned) : device(std::move(owned)) {}

  /// Whether the driver is being given programs, which holds up all else that it is given.
  [[nodiscard]] bool isBuilding() const { return hasHadTurn && !queue.isEmpty(); }

  const std::unique_ptr<Device> device;
  plan::SelfTest test{*device};
  plan::PlanCache plans{*device};
  ProgramQueue queue;
  int nodesSinceWait = 0;
  /// The host's time for work that is the device's, since the queue last had a turn.
  double hostMicroseconds = 0;
  bool hasHadTurn = false;
};

}  // namespace texel
