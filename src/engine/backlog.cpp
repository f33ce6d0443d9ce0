#include "engine/backlog.h"

namespace texel {

bool isMostlyUnneeded(const Subgraph& subgraph) {
  std::vector<int> lostReferences(subgraph.size());
  int margin = 0;
  for (int index = subgraph.size() - 1; index >= 0; --index) {
    if (subgraph.isReady(index)) continue;
    const int lost = lostReferences[index] + (subgraph.isTarget(index) ? 1 : 0);
    const bool isUnneeded = subgraph[index].references == lost;
    margin += isUnneeded ? 1 : -1;
    for (const int input : subgraph.inputs(index)) lostReferences[input] += isUnneeded ? 1 : 0;
  }
  return margin > 0;
}

std::vector<NodeRef> Backlog::wantedResults(const Handles& handles) const {
  std::vector<NodeRef> wanted = results_;
  for (const int handle : handles_) {
    if (!handles.contains(handle)) continue;
    forEachNode(handles[handle], [&](const NodeRef& node) {
      const bool isFinal = node->references == node->handles && !node->wasComputed;
      const NodeRef work = workOf(node);
      if (work->isLeaf() || !(isFinal || node->isVariable)) return;
      // A crop of a value that only it and `work` refer to would pin all of that.
      const bool isCrop = work->references == 2 && work->size / 2 > node->size;
      wanted.push_back(isCrop ? node : work);
    });
  }
  return wanted;
}

}  // namespace texel
