#include "host/view_source.h"

#include <algorithm>

namespace texel::host {
namespace {

/// Halves the view until most of what it reaches is wanted.
void readThrough(View view, const Source& source, std::span<Word> out) {
  constexpr int shortPiece = 4096;
  const auto [first, end] = reachOf(view);
  if (view.isAllPadding()) {
    std::ranges::fill(out, view.fill);
  } else if ((end - first) / 2 > std::max(view.size(), shortPiece)) {
    const auto outer =
        std::ranges::find_if(view.axes, [](const Axis& axis) { return axis.extent > 1; });
    const int axis = static_cast<int>(outer - view.axes.begin());
    const int half = outer->extent / 2;
    View rest = view;
    rest.slice(axis, half, outer->extent - half);
    view.slice(axis, 0, half);
    readThrough(view, source, out.first(view.size()));
    readThrough(rest, source, out.last(rest.size()));
  } else {
    const Buffer piece(end - first);
    source.read(first, piece.as());
    ViewSource(view, piece.as().data(), first).read(0, out);
  }
}

}  // namespace

std::pair<int, int> reachOf(const View& view) {
  int low = view.offset;
  int high = view.offset;
  for (const Axis& axis : view.axes) {
    low += axis.stride * (axis.stride < 0 ? axis.high - 1 : axis.low);
    high += axis.stride * (axis.stride < 0 ? axis.low : axis.high - 1);
  }
  return {low, high + 1};
}

Buffer copyThrough(const View& view, const Source& source) {
  Buffer elements(view.size());
  readThrough(view, source, elements.as());
  return elements;
}

}  // namespace texel::host
