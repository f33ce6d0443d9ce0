#pragma once

#include <bit>
#include <span>
#include <vector>

namespace texel {

using Shape = std::vector<int>;

/// The most elements in one tensor: a gibibyte of words.
inline constexpr int maxElements = 1 << 28;

constexpr int ceilDivide(int dividend, int divisor) {
  return dividend / divisor + static_cast<int>(dividend % divisor > 0);
}

constexpr int roundUp(int value, int multiple) { return ceilDivide(value, multiple) * multiple; }

constexpr int powerOfTwoAbove(int value) {
  return static_cast<int>(std::bit_ceil(static_cast<unsigned>(value)));
}

/// How often a count can be halved before nothing is left: the steps of a binary search.
constexpr int halvingsOf(int count) { return std::bit_width(static_cast<unsigned>(count)); }

/// The number of elements. Refuses negative extents, and shapes past `maxElements`.
int sizeOf(const Shape& shape);

/// The product of the extents of axes `first` up to, but without, `last`.
int sizeOf(const Shape& shape, int first, int last);

/// The shape to which both broadcast; an error if there is none.
Shape broadcastShapes(const Shape& a, const Shape& b);

/// Counts a negative axis from the end, and refuses one that is out of range.
int normalizeAxis(int axis, int rank);

/// Axes `first` up to, but without, `last`.
Shape subshape(const Shape& shape, int first, int last);

Shape joinShapes(Shape front, const Shape& back);

}  // namespace texel
