// Inside tf.tidy every temporary has a handle, so a plan that runs before the tidy ends cannot tell
// which of the values on its way will be read later. Its first run leaves them all in their nodes.
// Later runs let go of those that nothing asked for then, which keep their recipes in case.
#pragma once

#include <memory>
#include <vector>

#include "plan/plan.h"

namespace texel::plan {

/// A plan, and what its runs have shown.
class KnownPlan : public Plan {
 public:
  KnownPlan(Plan plan, const Options& options);

  /// Gives the nodes of a run their `Usage::demand`, which later work sets if it needs them.
  void watch(const Subgraph& subgraph) const;
  /// The plan as it is best drawn now: with the same programs and kept results, in less memory.
  /// It is valid until the next call.
  [[nodiscard]] const Plan& leanFor(const Subgraph& subgraph) const;

 private:
  enum class Fate : std::uint8_t {
    Stays,    ///< In its node, for work to come.
    Ends,     ///< With its node, which nothing outside the plan leads to.
    Dropped,  ///< Its node lives on without it.
  };

  [[nodiscard]] std::vector<Fate> fatesIn(const Subgraph& subgraph) const;

  Limits limits_;
  bool cuts_;
  std::vector<std::shared_ptr<Demand>> demands_;  ///< By node, for results that are not kept.
  std::vector<bool> isKept_;                      ///< By node.
  mutable std::vector<Fate> fates_;               ///< By node; those for which `lean_` was made.
  mutable std::optional<Plan> lean_;              ///< None if the plan itself will do.
};

}  // namespace texel::plan
