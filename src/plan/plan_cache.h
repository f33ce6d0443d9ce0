#pragma once

#include <memory>
#include <string>
#include <unordered_map>

#include "plan/plan.h"

namespace texel::plan {

/// Plans by the structure of their subgraph, so that a steady frame neither plans nor builds text.
class PlanCache {
 public:
  explicit PlanCache(Device& device) : device_(&device) {}

  /// Each step of the plan has its program, which may not have begun to link.
  std::shared_ptr<const Plan> planFor(const Subgraph& subgraph, const std::vector<bool>& stored,
                                      const Options& options);

 private:
  using Plans = std::unordered_map<std::string, std::shared_ptr<const Plan>>;

  Device* device_;
  std::string key_;
  std::shared_ptr<const std::vector<Pick>> tuning_;  ///< Under which the plans were made.
  /// When `recent_` is full it replaces `older_`, which drops the plans that were not used since.
  Plans recent_;
  Plans older_;
  std::size_t recentBytes_ = 0;
};

}  // namespace texel::plan
