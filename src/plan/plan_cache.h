#pragma once

#include <memory>

#include "plan/known_plan.h"
#include "plan/memo.h"
#include "plan/shader_cache.h"

namespace texel::plan {

/// Plans by the structure of their subgraph, so that a steady frame neither plans nor builds text.
/// A subgraph that has only grown a little since it was last planned keeps that plan's decisions,
/// and with them its programs.
class PlanCache {
 public:
  explicit PlanCache(Device& device) : shaders_(device) {}

  /// Each step of the plan has its program, which may not have begun to link.
  std::shared_ptr<const KnownPlan> planFor(const Subgraph& subgraph,
                                           const std::vector<bool>& stored, const Options& options);

 private:
  struct Entry;

  Entry makeEntry(const Subgraph& subgraph, const std::vector<bool>& stored,
                  const Options& options);

  Key key_;
  std::shared_ptr<const std::vector<Pick>> tuning_;  ///< Under which the plans were made.
  ShaderCache shaders_;
  Memo plans_{2 << 20};
  Memo latest_{1 << 20};  ///< The entry that each family used last.
};

}  // namespace texel::plan
