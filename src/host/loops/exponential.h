// The exponential with no branch and no call, so that loops over it are vectorised. The method and
// the polynomial are those of glsl/library/exponential.glsl.
#pragma once

#include <bit>
#include <cstdint>
#include <numbers>

namespace texel::host {

/// The number (1 + fraction) * 2^exponent.
struct SplitExp {
  float fraction;
  std::int32_t exponent;

  /// Scales in two steps, so that the result can overflow or be denormal.
  [[nodiscard]] float value() const {
    const auto powerOfTwo = [](std::int32_t n) { return std::bit_cast<float>((n + 127) << 23); };
    const std::int32_t first = exponent >> 1;
    return (1 + fraction) * powerOfTwo(first) * powerOfTwo(exponent - first);
  }

  [[nodiscard]] float valueLessOne() const { return exponent == 0 ? fraction : value() - 1; }
};

/// exp(x). A NaN passes through the fraction.
[[gnu::always_inline]] inline SplitExp splitExp(float x) {
  constexpr float ln2High = 0.693359375F;
  constexpr float ln2Low = -2.12194440e-4F;
  // Adding this rounds to a whole number, which the low bits of the sum then hold.
  constexpr float rounder = 0x1.8p23F;

  x = x < -105 ? -105 : x;
  x = x > 90 ? 90 : x;
  const float sum = x * std::numbers::log2e_v<float> + rounder;
  const float doublings = sum - rounder;
  const float rest = (x - doublings * ln2High) - doublings * ln2Low;
  const float series = 0.0416672006F + rest * (0.00836653821F + rest * 0.00138825143F);
  return {rest + rest * rest * (0.49999997F + rest * (0.166665435F + rest * series)),
          static_cast<std::int16_t>(std::bit_cast<std::int32_t>(sum))};
}

}  // namespace texel::host
