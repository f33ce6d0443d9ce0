#pragma once

#include "gl/texture.h"

namespace texel::gl {

void upload(const plan::Loan& storage, const Source& elements, Bindings& bindings);

}  // namespace texel::gl
