// How cheaply a view of a texture can be read four lanes at a time.
#pragma once

#include <optional>
#include <vector>

#include "shader/pass.h"

namespace texel::shader {

/// A view each of whose rows is consecutive texels within one stored row.
struct AlignedRows {
  struct RowAxis {
    Axis axis;
    int rowStride;
    int texelStride;
  };

  std::vector<RowAxis> axes;  ///< None if every row is the same one.
  Axis columns;
  int firstRow;
  int firstTexel;
};

/// Tries to see a view, read as a matrix with rows of `rowLength`, as aligned rows of a layout.
std::optional<AlignedRows> alignRows(const View& view, int rowLength, const Layout& layout);

/// Whether a load, read in rows of that length, repeats one row, as a bias does.
bool isSameInAllRows(const Load& load, int rowLength);

/// Whether each `matrixRows` rows are consecutive stored rows, and start in the same texel.
bool keepsMatrices(const AlignedRows& rows, int matrixRows);

/// For rows that do not align: the four lanes are one texel, one element, or unrelated.
enum class Lanes : std::uint8_t { OneTexel, OneElement, Apart };

Lanes classifyLanes(const View& view, int rowLength, const Layout& layout);

}  // namespace texel::shader
