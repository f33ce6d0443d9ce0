#pragma once

namespace texel {

/// Who needs a node. The engine decides by this what to compute, and what to store.
struct Usage {
  int references = 0;  ///< From handles and from other nodes alike.
  int handles = 0;
  bool isVariable = false;
  bool wasComputed = false;  ///< A job has had it, and either stored it or left it its recipe.
  bool wasPinned = false;    ///< It has been seen with no handle, kept alive by recipes.
};

}  // namespace texel
