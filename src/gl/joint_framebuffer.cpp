#include "gl/joint_framebuffer.h"

namespace texel::gl {

void JointFramebuffer::attach(std::span<const StorageRef> outputs, int layer, Bindings& bindings) {
  bindings.framebuffer(name_);
  const int count = static_cast<int>(outputs.size());
  for (int i = 0; i < count; ++i) {
    attachLayer(i, textureOf(*outputs[i]).name(), layer);
  }
  if (targets_ != count) drawToFirst(targets_ = count);
}

void JointFramebuffer::detach() const {
  for (int i = 0; i < targets_; ++i) attachLayer(i, 0, 0);
}

}  // namespace texel::gl
