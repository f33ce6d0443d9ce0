#pragma once

#include <memory>
#include <string>

#include "runtime/device.h"

namespace texel::plan {

/// Draws a small plan, and compares it with the host's loops. Where something comes out wrong, it
/// takes that feature away from the device and tries again. It needs two programs.
class SelfTest {
 public:
  explicit SelfTest(Device& device);
  SelfTest(const SelfTest&) = delete;
  SelfTest& operator=(const SelfTest&) = delete;
  ~SelfTest();

  /// Does what needs no waiting, if a fence has passed since the last call.
  void advance() { advance(Timing::Deferred); }
  /// Does all that is left.
  void finish();

  [[nodiscard]] bool isDone() const { return isDone_; }
  /// Why the device is of no use; empty unless that has been found.
  [[nodiscard]] const std::string& failure() const { return failure_; }

 private:
  class Attempt;

  void advance(Timing timing);
  void stepDown(unsigned wrongBits, const std::string& reason);

  Device* device_;
  std::unique_ptr<Attempt> attempt_;
  bool isDone_ = false;
  std::string failure_;
};

}  // namespace texel::plan
