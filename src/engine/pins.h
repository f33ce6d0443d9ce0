// A recipe keeps its inputs alive after their handles have gone: it pins them. A crop that is kept
// and never read would pin its whole camera frame. So now and then the engine looks at what is
// pinned, and where that has lasted, and is out of all proportion, has the kept tensors computed.
#pragma once

#include <vector>

#include "engine/handles.h"

namespace texel {

/// Those of some held nodes that pin far more than their own bytes. None, unless all that is pinned
/// is also far more than `liveBytes`. Only the values for which `counts` holds are taken as pinned.
std::vector<NodeRef> findPinning(std::vector<NodeRef> held, std::int64_t liveBytes,
                                 bool (*counts)(Node&));

class PinWatch {
 public:
  /// Told of a node whose handle has gone. The caller's is the one reference that does not count.
  void noteRelease(const Node& node);

  /// The nodes to compute now; as a rule none. It looks only when as many bytes as the handles
  /// hold, and `leastBytes`, may have been pinned since the last look. `bytesComputed` counts up.
  std::vector<NodeRef> due(const Handles& handles, std::int64_t bytesComputed, int leastBytes);

 private:
  std::int64_t bytesReleased_ = 0;
  std::int64_t bytesAtLastLook_ = 0;
};

}  // namespace texel
