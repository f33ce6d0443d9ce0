#include "host/widen.h"

#include <cstdint>

#include "host/loops/simd.h"

namespace texel::host {

/// Words overtake the bytes only at the very end, so no byte is overwritten before it is read.
void widenBytes(std::span<Word> words) {
  using Bytes = std::uint8_t __attribute__((vector_size(4)));
  const std::size_t count = words.size();
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(words.data()) + 3 * count;
  std::size_t i = 0;
  for (; i + 4 <= count; i += 4) {
    store(&words[i], __builtin_convertvector(load<Bytes>(bytes + i), Words));
  }
  TEXEL_AS_WRITTEN
  for (; i < count; ++i) words[i] = bytes[i];
}

}  // namespace texel::host
