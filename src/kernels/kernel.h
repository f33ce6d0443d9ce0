#pragma once

#include <span>
#include <vector>

#include "kernels/call.h"

namespace texel::kernels {

using Outputs = std::vector<Tensor>;

/// Traits of a kernel, to be combined with `|`.
enum Trait : std::uint8_t {
  /// tfjs expects a list of tensors, even of one.
  ReturnsList = 1,
  /// It reads its inputs back, because its output's shape depends on them or they are strings.
  OnHost = 2,
  /// Its output is its input under another name, and has the same data id, as on stock. An edit of
  /// the array that either gives is an edit of both, so no other kernel may share one.
  Aliases = 4,
};

/// A tfjs kernel. It checks its arguments and records primitives; its errors get its name put
/// first.
struct Kernel {
  const char* name;
  Outputs (*function)(const Call& call);
  unsigned traits = 0;
};

using Family = std::span<const Kernel>;

/// Every kernel, family by family.
const std::vector<Kernel>& registry();

}  // namespace texel::kernels
