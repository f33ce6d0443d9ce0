// Relaxed SIMD has a fused multiply-add, which does a product's work in half the instructions. An
// engine without it, such as Safari's, refuses a module that so much as holds one. So the one loop
// that gains is a second module, which shares this one's memory.
#include "bindings/relaxed_tiles.h"

#include <emscripten/bind.h>

#include "host/loops/tiles.h"

/// See side_module.js.
extern "C" texel::host::TileLoop linkSideModule(const unsigned char* bytes, int size);

EMSCRIPTEN_BINDINGS(relaxedTiles) {
  const auto bytes = texel::bindings::relaxedTiles();
  if (const auto loop = linkSideModule(bytes.data(), static_cast<int>(bytes.size()))) {
    texel::host::replaceWideLoop(loop);
  }
}
