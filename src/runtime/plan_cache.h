#pragma once

#include <memory>

#include "runtime/executable.h"

namespace texel::plan {

/// Plans by their problems, so that a steady frame neither plans nor builds text. A problem that
/// has only grown a little since it was last planned keeps that plan's decisions, and with them its
/// programs.
class PlanCache {
 public:
  explicit PlanCache(Device& device);
  ~PlanCache();

  /// Its programs may not have begun to link. Null if the time ran out; the next call for an equal
  /// problem then goes on from there.
  std::shared_ptr<const Executable> planFor(Problem problem, const IsTimeUp& isTimeUp = nullptr);

 private:
  struct Entry;
  struct Draft;

  std::unique_ptr<Draft> makeDraft(Problem problem);
  bool advance(Draft& draft, const IsTimeUp& isTimeUp);
  Entry finish(Draft& draft);

  std::unique_ptr<Draft> paused_;
  Key key_;
  ShaderCache shaders_;
  Memo<Entry> plans_{2 << 20};
  Memo<Entry> latest_{1 << 20};  ///< The entry that each family used last.
};

}  // namespace texel::plan
