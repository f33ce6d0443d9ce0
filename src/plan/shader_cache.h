#pragma once

#include "plan/memo.h"
#include "plan/plan.h"

namespace texel::plan {

/// Shaders by their passes. Writing their text is most of the work of planning, and most passes of
/// a new plan are like earlier ones: a model repeats its layers, and a decoder's next token changes
/// only its attention.
class ShaderCache {
 public:
  explicit ShaderCache(Device& device) : device_(&device) {}

  /// Gives a step its program, and its shader without the source.
  void equip(Step& step, const shader::Pass& pass, const Profile& profile);

 private:
  Device* device_;
  Memo shaders_{1 << 19};
};

}  // namespace texel::plan
