#include "graph/growth.h"

#include <string_view>

#include "graph/movement.h"
#include "graph/node.h"

namespace texel {
namespace {

/// A shorter row is not worth a line of a texture, and a longer one fits no line of a phone's.
constexpr int shortestRow = 16;
constexpr int longestRow = 4 * 4096;

/// Whether it is all of a concat that has outlived a device's plan, or that grows already.
bool hasGrown(const Tensor& x) {
  const Node& node = *workOf(x.node);
  if (node.size != x.size() || node.isAtHand()) return false;
  const auto* concat = node.as<Concat>();
  return (concat && concat->grows) ||
         (node.wasComputed && node.kernel == std::string_view(Concat::name));
}

bool growsAgain(const Tensor& old, const Tensor& added, int axis) {
  if (old.dtype != DType::Float32 || added.dtype != old.dtype || added.size() == 0 ||
      added.size() > old.size() || !hasGrown(old)) {
    return false;
  }
  const int row = old.size() / old.shape[axis];
  // Channels that are added to an image have to stay side by side.
  const bool addsChannels = sizeOf(old.shape, axis + 1, old.rank()) < 4 && added.shape[axis] > 1;
  return row >= shortestRow && row <= longestRow && !addsChannels;
}

}  // namespace

Tensor concatOrGrow(std::span<const Tensor> parts, int axis) {
  Tensor joined = concat(parts, axis);
  axis = normalizeAxis(axis, joined.rank());
  if (parts.size() != 2 || !growsAgain(parts[0], parts[1], axis)) return joined;
  const Tensor old = moveAxis(parts[0], axis, 0);
  const Tensor added = moveAxis(parts[1], axis, 0);
  Shape shape = old.shape;
  shape[0] = joined.shape[axis];
  const Tensor rows = record(Concat{.rows = 1, .grows = true}, {old.node, added.node},
                             {shape[0], joined.size() / shape[0]}, joined.dtype);
  return moveAxis(reshape(rows, std::move(shape)), 0, axis);
}

}  // namespace texel
