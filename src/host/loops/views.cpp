#include "host/view_source.h"

#include <algorithm>

#include "host/loops/simd.h"
#include "host/work.h"

namespace texel::host {
namespace {

/// Fills the lines of `out`, which is [lines, columns.size()], with some columns of an axis. In the
/// first line, coordinate 0 is `words[origin]`.
void readLines(const Word* words, int origin, int lineStride, const Axis& axis, Word fill,
               Range columns, int lines, Word* out) {
  const int width = columns.size();
  const int low = std::clamp(axis.low - columns.first, 0, width);
  const int count = std::clamp(axis.high - columns.first, low, width) - low;
  const int stride = axis.stride;
  if (count < width) fillWords(fill, lines * width, out);
  if (count == 0) return;
  const Word* in = words + (origin + (columns.first + low) * stride);
  out += low;
  if (count < 4) {
    for (int i = 0; i < count; ++i) {
      TEXEL_AS_WRITTEN
      for (int line = 0; line < lines; ++line) {
        out[line * width + i] = in[line * lineStride + i * stride];
      }
    }
    return;
  }
  for (int line = 0; line < lines; ++line) {
    const Word* from = in + line * lineStride;
    Word* to = out + line * width;
    if (stride == 1) {
      copyWords(from, count, to);
    } else if (stride == 0) {
      fillWords(*from, count, to);
    } else {
      TEXEL_AS_WRITTEN
      for (int i = 0; i < count; ++i) to[i] = from[i * stride];
    }
  }
}

bool isInside(const Axis& axis, int coordinate) {
  return coordinate >= axis.low && coordinate < axis.high;
}

}  // namespace

void ViewSource::read(int first, std::span<Word> out) const {
  const std::span<const Axis> axes = view_->axes;
  const Axis& inner = axes.back();
  const Axis lines = axes.size() > 1 ? axes[axes.size() - 2] : Axis{1, 0};
  const Axis padding{inner.extent, 0, 0, 0};
  int column = first % inner.extent;
  int line = first / inner.extent % lines.extent;
  // Coordinates are worked out once for each plane of the last two axes.
  for (int plane = first / inner.extent / lines.extent; !out.empty(); ++plane, line = 0) {
    int origin = offset_;
    bool inside = true;
    for (int axis = static_cast<int>(axes.size()) - 3, rest = plane; axis >= 0; --axis) {
      const int coordinate = rest % axes[axis].extent;
      rest /= axes[axis].extent;
      origin += coordinate * axes[axis].stride;
      inside = inside && isInside(axes[axis], coordinate);
    }
    while (line < lines.extent && !out.empty()) {
      const int room = static_cast<int>(out.size());
      const Range columns{column, std::min(column + room, inner.extent)};
      // Whole lines are read together, up to where padding starts or ends.
      const int end = line < lines.low ? lines.low : line < lines.high ? lines.high : lines.extent;
      const int count =
          columns.size() < inner.extent ? 1 : std::min(end - line, room / inner.extent);
      readLines(words_, origin + line * lines.stride, lines.stride,
                inside && isInside(lines, line) ? inner : padding, view_->fill, columns, count,
                out.data());
      out = out.subspan(count * columns.size());
      line += count;
      column = 0;
    }
  }
}

}  // namespace texel::host
