#pragma once

#include <vector>

#include "plan/choice.h"

namespace texel::plan {

/// What becomes of a node that is to be computed.
struct Role {
  /// It ends a pass and is stored. Any other node is worked into each pass that uses it.
  bool isRoot = false;
  /// The row length in which a user would read it best; 0 if none minds.
  int wantedRowLength = 0;
};

/// Cuts a subgraph into passes. Each is an elementwise expression over loads and over the result of
/// at most one primitive with stages, which is called its anchor.
std::vector<Role> assignRoles(const Subgraph& subgraph, const std::vector<bool>& stored,
                              const std::vector<Choice>& choices, const Options& options);

}  // namespace texel::plan
