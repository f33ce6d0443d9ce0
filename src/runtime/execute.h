#pragma once

#include "runtime/executable.h"

namespace texel::plan {

/// Told of each dispatch just before and just after its draws.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void begin(const Executable& plan, const Dispatch& dispatch,
                     const Subgraph& subgraph) = 0;
  /// If this gives true, the dispatch is drawn again, and it is called again.
  virtual bool end() = 0;
};

/// Draws a plan for the subgraph from which its problem has just been made. Each export is stored
/// in its node as soon as it is whole, and no other node changes. So an error part of the way
/// leaves a graph that can still be computed. The primitive `Export` draws to the `destination`.
void execute(const Executable& plan, const Subgraph& subgraph, Device& device,
             const StorageRef& destination = nullptr, Observer* observer = nullptr);

/// The same, but nothing is stored.
void executeInVain(const Executable& plan, const Subgraph& subgraph, Device& device,
                   Observer* observer);

/// Uploads ahead the constants of nodes that have none yet. False if the time ran out first.
bool uploadConstants(const Executable& plan, const Subgraph& subgraph, Device& device,
                     const IsTimeUp& isTimeUp);

}  // namespace texel::plan
