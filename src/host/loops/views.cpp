#include "host/view_source.h"

#include <algorithm>

#include "host/loops/simd.h"

namespace texel::host {
namespace {

/// Fills `out` from coordinate `first` on, along an axis whose coordinate 0 is `words[origin]`.
void readLine(const Word* words, int origin, const Axis& axis, Word fill, int first,
              std::span<Word> out) {
  const int count = static_cast<int>(out.size());
  const int low = std::clamp(axis.low - first, 0, count);
  const int high = std::clamp(axis.high - first, low, count);
  origin += first * axis.stride;
  fillWords(fill, low, out.data());
  if (axis.stride == 1 && low < high) {
    copyWords(&words[origin + low], high - low, &out[low]);
  } else if (axis.stride == 0 && low < high) {
    fillWords(words[origin], high - low, &out[low]);
  } else {
    TEXEL_AS_WRITTEN
    for (int i = low; i < high; ++i) out[i] = words[origin + i * axis.stride];
  }
  fillWords(fill, count - high, out.data() + high);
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
    for (; line < lines.extent && !out.empty(); ++line, column = 0) {
      const auto count = std::min<std::size_t>(inner.extent - column, out.size());
      readLine(words_, origin + line * lines.stride,
               inside && isInside(lines, line) ? inner : padding, view_->fill, column,
               out.first(count));
      out = out.subspan(count);
    }
  }
}

}  // namespace texel::host
