#include "core/encoding.h"

#include <algorithm>
#include <cmath>

namespace texel {
namespace {

/// Rounds to the nearest float16. Drivers would do that too, but some lose the subnormal ones.
std::uint16_t toHalf(Word word) {
  const auto bits = static_cast<std::uint32_t>(word);
  const float magnitude = std::abs(std::bit_cast<float>(word));
  std::uint32_t half = magnitude != magnitude ? 0x7E00 : 0x7C00;
  if (magnitude < 0x1p-14F) {
    half = static_cast<std::uint32_t>(std::nearbyint(magnitude * 0x1p24F));
  } else if (magnitude < 65520) {
    const std::uint32_t rebased = (bits & 0x7FFFFFFF) - (112U << 23);
    half = (rebased + 0xFFF + (rebased >> 13 & 1)) >> 13;
  }
  return static_cast<std::uint16_t>((bits >> 16 & 0x8000) | half);
}

template <typename Lane>
void narrow(std::span<Word> elements, const auto& laneOf) {
  auto* lanes = reinterpret_cast<Lane*>(elements.data());
  for (const Word element : elements) *lanes++ = static_cast<Lane>(laneOf(element));
}

}  // namespace

void packLanes(std::span<Word> elements, Format format, const Grid& grid) {
  const Encoding& encoding = encodingOf(format);
  if (encoding.levels > 0) {
    // Spare lanes are zero, which may lie off the grid.
    for (Word& element : elements) {
      element = static_cast<Word>(
          std::clamp(grid.levelOf(std::bit_cast<float>(element)) + 0.5F, 0.0F, 65535.0F));
    }
  }
  const auto asItIs = [](Word element) { return element; };
  if (format == Format::Float16) {
    narrow<std::uint16_t>(elements, toHalf);
  } else if (encoding.laneBytes == 2) {
    narrow<std::uint16_t>(elements, asItIs);
  } else if (encoding.laneBytes == 1) {
    narrow<std::uint8_t>(elements, asItIs);
  }
}

}  // namespace texel
