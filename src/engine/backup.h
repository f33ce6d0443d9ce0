// Copies on the host of what would be gone with the device.
#pragma once

#include <functional>
#include <map>

#include "engine/engine.h"

namespace texel {

/// Takes backups in rounds. A tensor that has lived through a whole round gets a copy of its own.
/// Variables change, and only make sense together, so they are saved as they are at one moment.
class Backup {
 public:
  /// By ids that stay with them as they are assigned.
  using Variables = std::map<int, Tensor>;
  /// Finishes the download of a node.
  using Keep = std::function<Elements(Download&, const Node&)>;

  explicit Backup(Engine& engine) : engine_(&engine) {}

  /// Begins a round, with all the variables if they have changed. If it is `Timing::Blocking`,
  /// young tensors are copied too. Gives false, having done nothing, while they cannot be had.
  bool start(std::optional<Variables> variables, Timing timing);
  /// Whether the round has anything to download, for which a fence should pass.
  [[nodiscard]] bool isCopying() const { return !downloads_.empty(); }
  /// Ends the round. If this throws, the variables stay saved as they were.
  void finish(const Keep& keep);
  /// Ends it with nothing saved, and lets go of what it held.
  void abandon();

  /// The values that variables must take, if one that was saved has been lost; none for the others.
  /// One that is younger than the backup and has been computed is of another moment, and so is
  /// lost.
  [[nodiscard]] Variables restore(const Variables& variables) const;

 private:
  Engine* engine_;
  std::uint64_t firstYoungSerial_ = 0;
  std::vector<std::pair<NodeRef, std::unique_ptr<Download>>> downloads_;
  std::optional<Variables> saving_;
  Variables saved_;  ///< They share elements with the variables' nodes, and no texture.
};

}  // namespace texel
