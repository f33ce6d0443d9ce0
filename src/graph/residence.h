// Where a node's elements are. Only the functions of this file change that.
//
//   state      host  device  layout
//   recipe      -      -       -     Not computed, or computed and not stored.
//   promised    -      -      yes    A job that waits for its programs is to store it so.
//   at hand    yes     -       -     Kernels may compute from it, and plans upload it as they like.
//   stand-in   yes     -      yes    The host computed it in a device's place.
//   on device   -     yes     yes
//   on both    yes    yes     yes    The host's copy outlives the device, and is then at hand.
//
// Kernels and plans treat all that has a layout alike, so a frame has the same graph and programs
// wherever its first results were computed.
#pragma once

#include <optional>

#include "core/buffer.h"
#include "core/layout.h"

namespace texel {

struct Node;

class Residence {
 public:
  [[nodiscard]] const Elements& host() const { return host_; }
  /// Null once the device has lost it.
  [[nodiscard]] StorageRef device() const { return isOnDevice() ? device_ : nullptr; }
  /// How a device holds it, or is to.
  [[nodiscard]] const Layout* layout() const {
    if (isOnDevice()) return &device_->layout;
    return planned_ ? &*planned_ : nullptr;
  }

  [[nodiscard]] bool isPromised() const { return planned_ && !host_; }
  [[nodiscard]] bool isStandIn() const { return planned_ && host_; }
  [[nodiscard]] bool isAtHand() const { return host_ && !layout(); }
  /// For a node that is on the host.
  [[nodiscard]] Word firstWord() const;

  /// These make a node a leaf, or give a leaf a copy in one more place.
  friend void storeOnHost(Node& node, Elements elements);
  friend void storeOnDevice(Node& node, StorageRef storage);

  /// Makes a recipe a promised node, and one that is at hand a stand-in.
  friend void expectOnDevice(Node& node, const Layout& layout);
  /// Makes a promised node a recipe again. It leaves any other as it is.
  friend void withdrawPromise(Node& node);
  /// Makes a stand-in a node that is at hand.
  friend void forgetLayout(Node& node);
  /// For a node that is on a device.
  friend void dropHostCopy(Node& node);
  /// For a node that is on the host. The buffer is valid while the node's `host` is the same.
  friend const Buffer& bringOntoHeap(Node& node);

 private:
  [[nodiscard]] bool isOnDevice() const { return device_ && !device_->isLost(); }

  Elements host_;
  StorageRef device_;
  std::optional<Layout> planned_;
};

}  // namespace texel
