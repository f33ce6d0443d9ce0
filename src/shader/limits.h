#pragma once

namespace texel {

/// What a device allows.
struct Limits {
  int textureSize = 2048;
  int layers = 256;
  int textureMebibytes = 4096;  ///< Of all layers together.
  int targets = 4;              ///< 1, 2, 4 or 8.

  bool operator==(const Limits&) const = default;
};

}  // namespace texel
