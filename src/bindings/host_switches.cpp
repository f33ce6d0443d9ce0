// The host's optimizations that can be turned off, to measure what they gain.
#include <emscripten/bind.h>

#include "host/expression.h"

namespace texel::bindings {
namespace {

void joinChains(bool joins) { host::Expression::joinsChains = joins; }

}  // namespace

EMSCRIPTEN_BINDINGS(hostSwitches) { emscripten::function("joinChains", &joinChains); }

}  // namespace texel::bindings
