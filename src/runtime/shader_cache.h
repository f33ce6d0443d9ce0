#pragma once

#include "runtime/device.h"
#include "runtime/memo.h"

namespace texel::plan {

/// A pass's program, and its shader without the source.
struct Code {
  shader::Shader shader;  ///< Samplers are bound to values, and constants to operations.
  std::shared_ptr<GpuProgram> program;
};

/// Shaders by their passes. Writing their text is most of the work of planning, and most passes of
/// a new plan are like earlier ones: a model repeats its layers, and a decoder's next token changes
/// only its attention.
class ShaderCache {
 public:
  explicit ShaderCache(Device& device) : device_(&device) {}

  Code codeOf(const shader::Pass& pass);

 private:
  Device* device_;
  Memo<Code> shaders_{1 << 19};
};

}  // namespace texel::plan
