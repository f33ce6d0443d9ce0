// A read of a texture waits for another process, and takes one layer. So the layers of several
// tensors are first drawn into one texture, and that is read.
#pragma once

#include <vector>

#include "runtime/device.h"

namespace texel::plan {

std::shared_ptr<GpuProgram> readoutProgram(Device& device);

/// Some tensors, to be drawn one below the other.
class Readout {
 public:
  explicit Readout(Device& device);

  /// False, with nothing added, if it has no room.
  bool add(StorageRef storage);
  /// Whether it takes the place of several reads.
  [[nodiscard]] bool savesReads() const;

  /// Gives int32 storage, which holds the bits of each tensor's elements from its `firstOf` on.
  [[nodiscard]] StorageRef draw() const;
  [[nodiscard]] int firstOf(int number) const { return firstLines_[number] * width_ * 4; }

 private:
  Device* device_;
  int width_;
  int mostLines_;
  std::vector<StorageRef> storages_;
  std::vector<int> firstLines_{0};  ///< And the end of the last.
};

}  // namespace texel::plan
