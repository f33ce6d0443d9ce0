// Where calls and replies cross between the shim and the module; js/module/message.ts is the other
// side. There is one of each at a time, since calls do not nest.
#pragma once

#include <cstdint>

#include "engine/engine.h"

namespace texel::bindings {

/// The call of `length` numbers that the shim has just written.
kernels::Call postedCall(int length, Engine& engine);

/// Gives the address of `[count, ...(handle, dtype, rank, ...shape)]`, with new handles.
std::uintptr_t postReply(const kernels::Outputs& outputs, Engine& engine);

/// A reply whose one output is the call's first input in another shape. Its handle is 0.
std::uintptr_t postAlias(const Tensor& output);

}  // namespace texel::bindings
