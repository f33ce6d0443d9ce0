#pragma once

#include <vector>

#include "graph/subgraph.h"

namespace texel::host {

/// Nodes that are computed together, with one output: elementwise nodes, over the result of at most
/// one other primitive. Only the last is stored.
struct Group {
  Node* anchor = nullptr;
  std::vector<Node*> operations;  ///< Inputs before their users.

  [[nodiscard]] Node& result() const { return operations.empty() ? *anchor : *operations.back(); }
};

/// The groups that compute a subgraph, in order. The targets and the nodes marked in `stored` each
/// end one. A view is read in place and joins none, unless it has to be stored.
std::vector<Group> groupsOf(const Subgraph& subgraph, const std::vector<bool>& stored);

}  // namespace texel::host
