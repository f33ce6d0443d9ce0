#include "gl/error_watch.h"

#include "core/error.h"
#include "gl/program.h"

namespace texel::gl {
namespace {

/// GL keeps one flag for each kind of error.
bool takeErrors() {
  constexpr int kinds = 6;
  int taken = 0;
  while (taken < kinds && glGetError() != GL_NO_ERROR) ++taken;
  return taken > 0;
}

}  // namespace

void ErrorWatch::suspect() {
  if (std::exchange(isSuspicious_, true)) return;
  if (isShared) takeErrors();
  batch_.reset();
}

void ErrorWatch::check(bool isWaiting) {
  if (!std::exchange(isSuspicious_, false) && (isShared || !isWaiting)) return;
  const std::shared_ptr<bool> batch = std::exchange(batch_, nullptr);
  if (!takeErrors()) return;
  hasRefused_ = hasNewRefusal_ = true;
  if (batch) *batch = true;
}

std::shared_ptr<const bool> ErrorWatch::batch() {
  if (!batch_) batch_ = std::make_shared<bool>();
  return batch_;
}

void requireUnspoiled(bool isSpoiled) {
  if (!isSpoiled) return;
  requireContext();
  fail("the driver refused a draw or a texture that this tensor may depend on; the browser's ",
       "console may say why");
}

}  // namespace texel::gl
