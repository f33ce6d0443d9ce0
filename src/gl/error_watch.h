#pragma once

#include <memory>
#include <utility>

namespace texel::gl {

/// Notices that the driver has refused a call, which leaves zeros or stale values behind. Asking it
/// waits for another process, so a frame that only repeats what it took before does not ask.
class ErrorWatch {
 public:
  /// Comes before a call that the driver has not yet been seen to take.
  void suspect();
  /// Comes before any draw.
  void beginDraw(bool isNew) {
    if (isNew || hasRefused_) suspect();
  }
  /// Asks the driver if there is cause to, or if the caller waits for it anyway. An error spoils
  /// the present batch.
  void check(bool isWaiting = false);

  /// Becomes true if what is written from now on may be wrong.
  [[nodiscard]] std::shared_ptr<const bool> batch();
  /// Whether a batch was spoiled since the last call.
  bool takeRefusal() { return std::exchange(hasNewRefusal_, false); }

  /// An app uses the context too. Only errors from `suspect` to `check` are then Texel's, so the
  /// check has to come before the app's turn.
  bool isShared = false;

 private:
  std::shared_ptr<bool> batch_;  ///< It is made when asked for, so that `check` allocates nothing.
  bool isSuspicious_ = false;
  bool hasRefused_ = false;
  bool hasNewRefusal_ = false;
};

/// Throws the error for storage that is spoiled.
void requireUnspoiled(bool isSpoiled);

}  // namespace texel::gl
