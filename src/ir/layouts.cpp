#include "ir/layouts.h"

#include <algorithm>

#include "core/error.h"

namespace texel::plan {
namespace {

/// Devices pad a texture's width, which a very tall and narrow one would waste much memory on.
constexpr int maxPlainRows = 8192;

std::int64_t layerCapacity(const Limits& limits) {
  return std::int64_t{limits.textureSize} * limits.textureSize;
}

/// Folding may leave half of a line unused.
bool fitsLines(const Layout& layout, const Limits& limits) {
  return layout.texelsPerRow() <= limits.textureSize &&
         layout.positions() <= layerCapacity(limits) / 2;
}

}  // namespace

Format fullFormatOf(DType dtype) {
  return dtype == DType::Float32 ? Format::Float32 : Format::Int32;
}

Layout resultLayout(int size, int rowLength, int tile, Format format, const Limits& limits) {
  const std::int64_t capacity = layerCapacity(limits);
  Layout layout{size, rowLength, tile, format};
  while (layout.positions() > capacity && layout.layers < limits.layers) layout.layers *= 2;
  require(layout.positions() <= capacity, size, " elements in rows of ", rowLength,
          " do not fit this device's limit of ", limits.layers, " layers of ", capacity, " texels");
  require(layout.bytes() <= std::int64_t{limits.textureMebibytes} << 20, size, " elements take ",
          ((layout.bytes() - 1) >> 20) + 1, " MiB, past this device's limit of ",
          limits.textureMebibytes, " MiB for one texture");
  // A single line would leave half of each 2x2 quad idle.
  const bool isOneLongLine = layout.rows() <= layout.layers && layout.texelsPerRow() > 16;
  if (!fitsLines(layout, limits) || isOneLongLine) layout.mapping = Mapping::Wrapped;
  return layout;
}

Layout uploadLayout(int size, int rowLength, Format format, const Limits& limits) {
  Layout layout = resultLayout(size, rowLength, 1, format, limits);
  if (fitsLines(layout, limits) && layout.layers == 1 &&
      layout.rows() <= std::min(limits.textureSize, maxPlainRows)) {
    layout.mapping = Mapping::Plain;
  }
  return layout;
}

std::optional<Layout> growingLayout(const Layout& result, const Limits& limits) {
  const Layout layout = uploadLayout(result.size, result.rowLength, result.format, limits);
  const bool leavesRoom = 2 * layout.bytes() <= std::int64_t{limits.textureMebibytes} << 20;
  return layout.mapping == Mapping::Plain && leavesRoom ? std::optional(layout) : std::nullopt;
}

int roomyHeight(int rows) {
  const int height = std::max(powerOfTwoAbove(rows), 16);
  return height > 16 && rows <= height / 4 * 3 ? height / 4 * 3 : height;
}

}  // namespace texel::plan
