#include "core/layout.h"

#include <algorithm>
#include <cstring>

namespace texel {
namespace {

/// The index of the first element at or after a position. Past the last row, that is the size.
int elementAt(const Layout& layout, int position, int layer) {
  const std::int64_t row = std::int64_t{position / layout.texelsPerRow()} * layout.layers + layer;
  const int column = position % layout.texelsPerRow() * 4;
  return static_cast<int>(std::min<std::int64_t>(row * layout.rowLength + column, layout.size));
}

/// Calls copy(element, lane, count) for each run of lanes, with both counted from the band's start.
void forEachRun(const Layout& layout, Band band, int layer, auto copy) {
  const int origin = elementsOf(layout, band).first;
  const int texelsPerRow = layout.texelsPerRow();
  int element = elementAt(layout, band.first, layer);
  int column = band.first % texelsPerRow;
  for (int done = 0; done < band.count && element < layout.size; column = 0) {
    const int texels = std::min(texelsPerRow - column, band.count - done);
    const int inRow = layout.rowLength - column * 4;
    copy(element - origin, done * 4, std::min({texels * 4, inRow, layout.size - element}));
    done += texels;
    element += inRow + (layout.layers - 1) * layout.rowLength;
  }
}

}  // namespace

int naturalRowLength(const Shape& shape) {
  // One row stays within one layer, so a very long one is cut.
  constexpr int longest = 1 << 20;
  int length = 1;
  for (auto axis = shape.rbegin(); axis != shape.rend() && length < 3; ++axis) {
    length *= std::max(*axis, 1);
  }
  return length <= longest ? length : 4096;
}

ElementRange elementsOf(const Layout& layout, Band band) {
  const int last = band.first + band.count - 1;
  const bool endsRow = (last + 1) % layout.texelsPerRow() == 0;
  const int first = elementAt(layout, band.first, 0);
  return {first, elementAt(layout, last + 1, endsRow ? 0 : layout.layers - 1) - first};
}

void packBand(const Layout& layout, Band band, int layer, std::span<const Word> elements,
              std::span<Word> texels) {
  if (layout.rowLength < 4 && layout.layers == 1 && elements.size() >= 4) {
    // A picture's rows are so short that each is moved as a whole texel, with the start of the
    // next.
    const std::size_t length = layout.rowLength;
    const std::size_t rows = (elements.size() - 4) / length + 1;
    for (std::size_t row = 0; row < rows; ++row) {
      std::memcpy(texels.data() + 4 * row, elements.data() + length * row, 4 * sizeof(Word));
    }
    band = {band.first + static_cast<int>(rows), band.count - static_cast<int>(rows)};
    elements = elements.subspan(rows * length);
    texels = texels.subspan(rows * 4);
  }
  forEachRun(layout, band, layer, [&](int element, int lane, int count) {
    std::copy_n(elements.begin() + element, count, texels.begin() + lane);
  });
}

void unpackBand(const Layout& layout, Band band, int layer, std::span<const Word> texels,
                std::span<Word> elements) {
  forEachRun(layout, band, layer, [&](int element, int lane, int count) {
    std::copy_n(texels.begin() + lane, count, elements.begin() + element);
  });
}

}  // namespace texel
