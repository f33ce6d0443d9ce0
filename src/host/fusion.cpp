#include "host/fusion.h"

#include <algorithm>

namespace texel::host {
namespace {

/// A group holds all its inputs, and a chunk of each constant, at once. This bounds both.
constexpr std::size_t maxOperations = 24;

/// What a node's users have in common, where that is not the number of a group.
enum Users : std::int8_t { None = -1, Mixed = -2, Viewing = -3 };

}  // namespace

std::vector<Group> groupsOf(const Subgraph& subgraph, const std::vector<bool>& stored) {
  std::vector<Group> groups;
  std::vector<int> users(subgraph.size(), None);
  for (int index = subgraph.size() - 1; index >= 0; --index) {
    if (subgraph.isReady(index)) continue;
    Node& node = subgraph[index];
    const bool isWanted = stored[index] || subgraph.isTarget(index);
    if (node.as<View>()) {
      if (isWanted || users[index] == Viewing) groups.push_back({&node, {}});
      users[subgraph.inputs(index)[0]] = Viewing;
      continue;
    }
    const bool isElementwise = node.as<Elementwise>() != nullptr;
    int group = users[index];
    if (isWanted || group < 0 ||
        (isElementwise ? groups[group].operations.size() == maxOperations
                       : groups[group].anchor != nullptr)) {
      group = static_cast<int>(groups.size());
      groups.emplace_back();
    }
    if (isElementwise) {
      groups[group].operations.insert(groups[group].operations.begin(), &node);
    } else {
      groups[group].anchor = &node;
    }
    for (const int input : subgraph.inputs(index)) {
      int& user = users[input];
      if (user != Viewing) user = isElementwise && (user == None || user == group) ? group : Mixed;
    }
  }
  std::ranges::reverse(groups);
  return groups;
}

}  // namespace texel::host
