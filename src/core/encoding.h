// What a texel can hold. Layouts, uploads, shaders and the pool all take it from this table.
#pragma once

#include <span>

#include "core/dtype.h"

namespace texel {

/// How a texture holds its four lanes. It is independent of the dtype: pixels are int32 in
/// `Unorm8`, and weights can be float32 in `Grid8`.
enum class Format : std::int32_t { Float32, Float16, Int32, Int8, Unorm8, Grid8, Grid16 };

/// Evenly spaced floats, as tfjs's converter makes of weights: level `n` stands for
/// `(n - nearestLevel) * step + nearest`.
struct Grid {
  float nearestLevel = 0;  ///< That of the value nearest to zero, which so keeps all its digits.
  float step = 0;
  float nearest = 0;

  /// Near a whole number, for a value on the grid.
  [[nodiscard]] float levelOf(float value) const { return (value - nearest) / step + nearestLevel; }
};

struct Encoding {
  const char* name;
  int laneBytes;
  unsigned textureFormat;  ///< These three are WebGL's constants.
  unsigned uploadType;
  unsigned readType;
  const char* samplerPrefix;
  /// GLSL that makes a vec4 or an ivec4 of `fetched`. For a grid, it is the level over `levels`.
  const char* unpacked;
  int levels = 0;             ///< The highest level of a grid; 0 for any other.
  const char* rounding = "";  ///< The GLSL function that a value passes before it is stored.

  [[nodiscard]] constexpr bool isInteger() const { return *samplerPrefix != '\0'; }
};

// clang-format off
inline constexpr Encoding encodings[] = {
  {"float32", 4, 0x8814, 0x1406, 0x1406, "",  "fetched"},                        // RGBA32F
  {"float16", 2, 0x881A, 0x140B, 0x1406, "",  "fetched", 0, "nearestFloat16"},   // RGBA16F
  {"int32",   4, 0x8D82, 0x1404, 0x1404, "i", "fetched"},                        // RGBA32I
  {"int8",    1, 0x8D8E, 0x1400, 0x1404, "i", "fetched"},                        // RGBA8I
  {"unorm8",  1, 0x8058, 0x1401, 0x1401, "",  "ivec4(fetched * 255.0 + 0.5)"},   // RGBA8
  {"grid8",   1, 0x8058, 0x1401, 0x1401, "",  "fetched", 255},                   // RGBA8
  {"grid16",  2, 0x8D76, 0x1403, 0x1405, "u", "vec4(fetched) / 65536.0", 65536}, // RGBA16UI
};
// clang-format on

constexpr const Encoding& encodingOf(Format format) { return encodings[static_cast<int>(format)]; }
constexpr int bytesPerTexel(Format format) { return 4 * encodingOf(format).laneBytes; }

/// Turns elements into a format's lanes, which then start where the elements did.
void packLanes(std::span<Word> elements, Format format, const Grid& grid);

}  // namespace texel
