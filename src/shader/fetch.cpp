#include "shader/fetch.h"

#include <algorithm>

namespace texel::shader {
namespace {

/// The view with a last axis of `rowLength`, if its strides allow that.
std::optional<View> splitRows(const View& view, int rowLength) {
  Shape shape = view.shape();
  if (shape.back() % rowLength != 0) return std::nullopt;
  shape.back() /= rowLength;
  if (shape.back() == 1) shape.pop_back();
  shape.push_back(rowLength);
  return view.reshaped(shape);
}

/// Whether every texel of such a matrix starts at a multiple of four elements.
bool isFlat(int size, int rowLength) { return rowLength % 4 == 0 || size <= rowLength; }

}  // namespace

std::optional<AlignedRows> alignRows(const View& view, int rowLength, const Layout& layout) {
  const int stored = layout.rowLength;
  if (view.isPrefix() && rowLength == stored) {
    const Axis rows{ceilDivide(view.size(), rowLength), rowLength};
    return AlignedRows{{{rows, 1, 0}}, {rowLength, 1}, 0, 0};
  }
  const std::optional<View> split = splitRows(view, rowLength);
  if (!split || (rowLength > 1 && split->axes.back().stride != 1)) return std::nullopt;

  // Start from the first element that is no padding, and see how far along its row the rest lie.
  const Axis& columns = split->axes.back();
  int first = split->offset;
  for (const Axis& axis : split->axes) first += axis.low * axis.stride;
  AlignedRows aligned{{}, columns, first / stored, 0};
  int start = first % stored - columns.low;
  int leftmost = first % stored;
  int rightmost = leftmost + columns.high - columns.low;
  for (const Axis& axis : std::span(split->axes).first(split->axes.size() - 1)) {
    const int along = axis.stride % stored;
    if (along % 4 != 0) return std::nullopt;
    (along < 0 ? leftmost : rightmost) += along * (axis.high - axis.low - 1);
    start -= along * axis.low;
    aligned.firstRow -= axis.stride / stored * axis.low;
    aligned.axes.push_back({axis, axis.stride / stored, along / 4});
  }
  if (start % 4 != 0 || leftmost < 0 || rightmost > stored) return std::nullopt;
  aligned.firstTexel = start / 4;

  const auto isRepeat = [](const auto& row) {
    return row.axis.stride == 0 && !row.axis.isPadded();
  };
  if (std::ranges::all_of(aligned.axes, isRepeat)) aligned.axes.clear();
  return aligned;
}

bool isSameInAllRows(const Load& load, int rowLength) {
  const auto rows = alignRows(load.view, rowLength, load.layout);
  return rows && rows->axes.empty();
}

bool keepsMatrices(const AlignedRows& rows, int matrixRows) {
  if (matrixRows == 0 || rows.axes.empty()) return false;
  const auto& [axis, rowStride, texelStride] = rows.axes.back();
  return rowStride == 1 && texelStride == 0 && axis.extent % matrixRows == 0;
}

Lanes classifyLanes(const View& view, int rowLength, const Layout& layout) {
  if (rowLength == 1) return Lanes::OneElement;
  const Axis& inner = view.axes.back();
  const bool keepsLanesTogether = isFlat(view.size(), rowLength) && inner.low % 4 == 0 &&
                                  ((inner.extent % 4 == 0 && inner.high % 4 == 0) ||
                                   (view.axes.size() == 1 && inner.high == inner.extent));
  if (inner.stride == 0) {
    const bool isWholeRows = !inner.isPadded() && inner.extent % rowLength == 0;
    return isWholeRows || keepsLanesTogether ? Lanes::OneElement : Lanes::Apart;
  }
  const bool startsTexels =
      view.offset % 4 == 0 && std::all_of(view.axes.begin(), view.axes.end() - 1,
                                          [](const Axis& axis) { return axis.stride % 4 == 0; });
  const bool isTexel = inner.stride == 1 && keepsLanesTogether && startsTexels &&
                       isFlat(layout.size, layout.rowLength);
  return isTexel ? Lanes::OneTexel : Lanes::Apart;
}

}  // namespace texel::shader
