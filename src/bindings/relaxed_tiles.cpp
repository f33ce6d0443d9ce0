// Relaxed SIMD has a fused multiply-add, which does a product's work in half the instructions. An
// engine without it, such as Safari's, refuses a module that so much as holds one. So each loop
// that gains is a small module of its own, which shares this one's memory.
#include "bindings/relaxed_tiles.h"

#include <emscripten/bind.h>

#include "host/loops/depthwise_tiles.h"
#include "host/loops/tiles.h"

/// See side_module.js.
extern "C" void* linkSideModule(const unsigned char* bytes, int size);

namespace texel::bindings {
namespace {

template <typename Loop>
void replace(Loop*& loop, std::span<const unsigned char> module) {
  if (void* entry = linkSideModule(module.data(), static_cast<int>(module.size()))) {
    loop = reinterpret_cast<Loop*>(entry);
  }
}

}  // namespace

// Each worker runs this too, and so has the loops at the same places in its own table.
EMSCRIPTEN_BINDINGS(relaxedTiles) {
  replace(host::wideLoop, wideTiles());
  replace(host::stripLoop, depthwiseTiles());
}

}  // namespace texel::bindings
