#pragma once

#include "plan/plan.h"

namespace texel::plan {

/// Told of each step just before and just after its draws.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void beginStep(const Plan& plan, const Step& step, const Subgraph& subgraph) = 0;
  /// If this gives true, the step is drawn again, and it is called again.
  virtual bool endStep() = 0;
};

/// Draws a plan. Each result becomes a leaf as soon as it is drawn, so an error part of the way
/// leaves a graph that can still be computed.
void execute(const Plan& plan, const Subgraph& subgraph, Device& device, Observer* observer);

}  // namespace texel::plan
