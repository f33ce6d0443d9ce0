#pragma once

#include <memory>

#include "runtime/executable.h"

namespace texel::plan {

/// Plans by their problems, so that a steady frame neither plans nor builds text. A problem that
/// has only grown a little since it was last planned keeps that plan's decisions, and with them its
/// programs.
class PlanCache {
 public:
  explicit PlanCache(Device& device) : shaders_(device) {}

  /// Its programs may not have begun to link.
  std::shared_ptr<const Executable> planFor(const Problem& problem);

 private:
  struct Entry;

  Entry makeEntry(const Problem& problem);

  Key key_;
  ShaderCache shaders_;
  Memo<Entry> plans_{2 << 20};
  Memo<Entry> latest_{1 << 20};  ///< The entry that each family used last.
};

}  // namespace texel::plan
