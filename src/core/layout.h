#pragma once

#include <algorithm>
#include <memory>
#include <span>

#include "core/encoding.h"
#include "core/shape.h"

namespace texel {

/// How positions are laid over a layer's x and y. They always run along x and wrap at the width.
enum class Mapping : std::int32_t {
  /// One layer, and one row on each line: an address is the row and the column as they are.
  Plain,
  /// A power of two of whole rows on each line: along a row, an address only needs an addition.
  Folded,
  /// A power of two of texels on each line. It suits any matrix, at the most work for each fetch.
  Wrapped,
};

/// Block storage. The elements, in row-major order, form a matrix whose rows are `rowLength` long;
/// the last row may be short. Four neighbours in a row share a texel. Texel `column` of row `row`
/// is in layer `row % layers` of an array texture, at position
/// `row / layers * texelsPerRow + column`. So a fragment with one render target for each layer
/// writes the same texel of consecutive rows. Lanes and rows past the end hold garbage.
struct Layout {
  int size = 0;
  int rowLength = 1;
  int layers = 1;  ///< A power of two.
  Format format = Format::Float32;
  Mapping mapping = Mapping::Folded;

  [[nodiscard]] int rows() const { return ceilDivide(size, rowLength); }
  [[nodiscard]] int texelsPerRow() const { return ceilDivide(rowLength, 4); }
  /// The texels used in each layer.
  [[nodiscard]] int positions() const { return ceilDivide(rows(), layers) * texelsPerRow(); }
  /// Whether its lanes hold the elements in order, with no gaps.
  [[nodiscard]] bool isDense() const {
    return layers == 1 && (rowLength % 4 == 0 || size <= rowLength);
  }
  /// A texture's width is this times a power of two.
  [[nodiscard]] int widthUnit() const { return mapping == Mapping::Wrapped ? 1 : texelsPerRow(); }
  [[nodiscard]] std::int64_t bytes() const {
    return std::int64_t{positions()} * layers * bytesPerTexel(format);
  }

  bool operator==(const Layout&) const = default;
};

/// The rows of a matrix from `first` up to `end`.
struct Rows {
  int first = 0;
  int end = 0;

  [[nodiscard]] int count() const { return end - first; }
  bool operator==(const Rows&) const = default;
};

/// A row length that suits a shape: its last axis, unless that would waste most lanes.
int naturalRowLength(const Shape& shape);

/// A tensor's elements on a device. Positions wrap at `width`, which is as the layout's mapping
/// says, unless the storage is only ever drawn to.
class Storage {
 public:
  Storage(const Layout& layout, int width) : layout(layout), width(width) {}
  virtual ~Storage() = default;

  /// True once the device has lost the contents.
  [[nodiscard]] virtual bool isLost() const = 0;
  /// Equal for all storage in one texture.
  [[nodiscard]] virtual const void* textureId() const = 0;
  /// The lines of its texture, if it has one row on each, and nothing has taken the spare ones; or
  /// 0.
  [[nodiscard]] virtual int rowCapacity() const = 0;
  /// Storage of more rows that shares these, and takes the spare ones.
  virtual std::shared_ptr<Storage> grownTo(const Layout& longer) = 0;
  /// Storage that overwrites this one, in a layout that it was allocated to suit too.
  virtual std::shared_ptr<Storage> reusedFor(const Layout& other) = 0;

  const Layout layout;
  const int width;
  Grid grid;  ///< What its levels stand for, if its format has levels.
};

using StorageRef = std::shared_ptr<Storage>;

/// Consecutive positions, taken in every layer. Data crosses to or from a device in bands, since
/// this module's heap never shrinks.
struct Band {
  int first;
  int count;
};

/// Calls `visit` with bands of about a mebibyte, which start at multiples of `unit`.
void forEachBand(const Layout& layout, int unit, const auto& visit) {
  constexpr int texels = 1 << 16;
  const int step = std::max(texels / layout.layers / unit, 1) * unit;
  for (int first = 0; first < layout.positions(); first += step) {
    visit(Band{first, std::min(step, layout.positions() - first)});
  }
}

/// Consecutive elements.
struct ElementRange {
  int first;
  int count;
};

/// The smallest range of elements that holds all those of a band.
ElementRange elementsOf(const Layout& layout, Band band);

/// Copies one layer of a band, to `texels` from `elements`, which are those of `elementsOf`.
void packBand(const Layout& layout, Band band, int layer, std::span<const Word> elements,
              std::span<Word> texels);

/// The reverse of `packBand`.
void unpackBand(const Layout& layout, Band band, int layer, std::span<const Word> texels,
                std::span<Word> elements);

}  // namespace texel
