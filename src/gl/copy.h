#pragma once

#include "gl/program.h"
#include "gl/texture.h"

namespace texel::gl {

/// Copies the first `width` by `height` texels of a 2D texture into the framebuffer that is bound:
/// by drawing with `program`, which is glsl/copy.glsl, or by a blit if there is none.
void copyToTarget(GLuint texture, int width, int height, LinkedProgram* program,
                  Bindings& bindings);

}  // namespace texel::gl
