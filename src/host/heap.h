#pragma once

#include <cstdint>

namespace texel::host {

/// Whether the loops may leave weights in this module's heap, which never shrinks.
enum class Heap : std::uint8_t {
  /// Weights stay, packed as the loops want them: all later work is the host's too.
  Keeps,
  /// Weights are there only while their layer runs: a device will hold them.
  Lends,
};

}  // namespace texel::host
