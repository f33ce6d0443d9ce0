#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "runtime/device.h"

namespace texel::gl {

/// The downloads that have been asked for and not yet sent. Those that are sent together share
/// their reads; see src/runtime/readout.h.
class DownloadQueue {
 public:
  /// Starts the download of one texture.
  using Read = std::function<std::unique_ptr<Download>(StorageRef, Timing)>;

  DownloadQueue(Device& device, Read read) : device_(&device), read_(std::move(read)) {}

  /// A deferred one waits for `send`, and blocks if it is finished before that.
  std::unique_ptr<Download> add(const StorageRef& storage, Timing timing);
  [[nodiscard]] bool isEmpty() const { return unsent_.empty(); }
  /// One that cannot be sent stays as it is, and so meets its own error when it is finished.
  void send(Timing timing);

  bool sharesReads = true;
  std::function<void()> onSharing = [] {};

 private:
  struct Entry;
  class Queued;

  void send(std::span<const std::shared_ptr<Entry>> entries, Timing timing);

  Device* device_;
  Read read_;
  std::vector<std::weak_ptr<Entry>> unsent_;
};

}  // namespace texel::gl
