// Kernels that take parts of a tensor. All are views.
#include <algorithm>

#include "graph/movement.h"
#include "kernels/families.h"

namespace texel::kernels {
namespace {

Outputs sliceKernel(const Call& call) {
  Tensor x = call.input("x");
  std::vector<int> begin = call.integers("begin");
  std::vector<int> size = call.has("size") ? call.integers("size") : std::vector<int>{};
  require(std::ssize(begin) <= x.rank() && std::ssize(size) <= x.rank(), "begin ", begin,
          " and size ", size, " have more axes than shape ", x.shape);
  begin.resize(x.rank(), 0);
  size.resize(x.rank(), -1);
  for (int axis = 0; axis < x.rank(); ++axis) {
    const int extent = x.shape[axis];
    require(begin[axis] >= 0, "slice() does not support negative begin indexing: ", begin);
    const int count = size[axis] == -1 ? extent - begin[axis] : size[axis];
    require(count >= 0 && count <= extent - begin[axis], "begin ", begin, " and size ", size,
            " overflow axis ", axis, ", whose extent is ", extent);
    if (count != extent) x = slice(x, axis, begin[axis], count);
  }
  return {x};
}

/// One `begin:end:stride` as Python reads it; a missing bound is the axis's end.
Tensor sliceRange(const Tensor& x, int axis, std::optional<int> begin, std::optional<int> end,
                  int stride) {
  const int extent = x.shape[axis];
  const int low = stride > 0 ? 0 : -1;
  const int high = extent + low;
  const auto resolve = [&](int index) {
    return std::clamp(index < 0 ? index + extent : index, low, high);
  };
  const int start = begin ? resolve(*begin) : stride > 0 ? low : high;
  const int stop = end ? resolve(*end) : stride > 0 ? high : low;
  const int step = std::clamp(stride, -extent - 1, extent + 1);
  const int distance = step > 0 ? stop - start : start - stop;
  return slice(x, axis, start, std::max(ceilDivide(distance, std::abs(step)), 0), step);
}

Outputs stridedSlice(const Call& call) {
  Tensor x = call.input("x");
  const std::vector<int> begin = call.integers("begin");
  const int count = static_cast<int>(begin.size());
  std::vector<int> end = call.integers("end");
  std::vector<int> strides = call.has("strides") ? call.integers("strides") : std::vector<int>{};
  require(count < 32 && std::ssize(end) >= count, "begin ", begin, " and end ", end,
          " do not match");
  strides.resize(count, 1);
  const auto maskOf = [&](Key key) {
    return static_cast<unsigned>(call.integer(key, 0)) & ((1U << count) - 1);
  };
  const unsigned ellipsis = maskOf("ellipsisMask");
  const unsigned newAxes = maskOf("newAxisMask") & ~ellipsis;
  require(std::popcount(static_cast<unsigned>(call.integer("ellipsisMask", 0))) <= 1,
          "Multiple ellipses in slice is not allowed.");
  const int unnamed = x.rank() - count + std::popcount(ellipsis | newAxes);
  require(unnamed >= 0, "begin ", begin, " names more axes than shape ", x.shape, " has");

  Shape shape;
  int axis = 0;
  for (int i = 0; i < count; ++i) {
    const auto isSet = [&](unsigned mask) { return (mask >> i & 1) != 0; };
    if (isSet(ellipsis)) {
      for (int j = 0; j < unnamed; ++j) shape.push_back(x.shape[axis++]);
    } else if (isSet(newAxes)) {
      shape.push_back(1);
    } else if (isSet(maskOf("shrinkAxisMask"))) {
      require(strides[i] > 0, "only stride 1 allowed on non-range indexing.");
      const int index = begin[i] < 0 ? begin[i] + x.shape[axis] : begin[i];
      require(index >= 0 && index < x.shape[axis], "slice index ", begin[i], " of dimension ", axis,
              " out of bounds.");
      x = slice(x, axis++, index, 1);
    } else {
      require(strides[i] != 0, "strides[", i, "] must be non-zero");
      x = sliceRange(x, axis, isSet(maskOf("beginMask")) ? std::nullopt : std::optional(begin[i]),
                     isSet(maskOf("endMask")) ? std::nullopt : std::optional(end[i]), strides[i]);
      shape.push_back(x.shape[axis++]);
    }
  }
  return {reshape(x, joinShapes(shape, subshape(x.shape, axis, x.rank())))};
}

/// A tensor takes some hundred bytes even if it is empty, so shape [1e8, 0] would fill the heap.
void requireFewParts(int count) {
  constexpr int maxParts = 1 << 20;
  require(count <= maxParts, "the result would be ", count, " tensors; the limit is ", maxParts);
}

Outputs split(const Call& call) {
  const Tensor x = call.input("x");
  const int axis = normalizeAxis(call.integer("axis", 0), x.rank());
  const int extent = x.shape[axis];
  std::vector<int> sizes = call.integers("numOrSizeSplits");
  if (!call.isList("numOrSizeSplits")) {
    const int parts = sizes[0];
    require(parts > 0 && extent % parts == 0,
            "Number of splits must evenly divide the axis: ", parts, " does not divide ", extent);
    requireFewParts(parts);
    sizes.assign(parts, extent / parts);
  }
  requireFewParts(static_cast<int>(sizes.size()));
  double total = 0;
  for (const int size : sizes) total += size;
  if (const auto free = std::ranges::find(sizes, -1); free != sizes.end()) {
    require(std::ranges::count(sizes, -1) == 1,
            "There should be only one negative value in split array.");
    *free = toInt32(extent - total - 1);
    total = extent;
  }
  require(total == extent, "The sum of sizes must match the size of the axis dimension: ", sizes,
          " against ", extent);
  Outputs parts;
  for (int start = 0; const int size : sizes) {
    parts.push_back(slice(x, axis, start, size));
    start += size;
  }
  return parts;
}

Outputs unpack(const Call& call) {
  const Tensor x = call.input("value");
  const int axis = normalizeAxis(call.integer("axis"), x.rank());
  requireFewParts(x.shape[axis]);
  Outputs parts;
  for (int index = 0; index < x.shape[axis]; ++index) {
    Shape& shape = parts.emplace_back(slice(x, axis, index, 1)).shape;
    shape.erase(shape.begin() + axis);
  }
  return parts;
}

constexpr Kernel table[] = {
    {"Slice", sliceKernel},
    {"SplitV", split, ReturnsList},
    {"StridedSlice", stridedSlice},
    {"Unpack", unpack, ReturnsList},
};

}  // namespace

Family slicingKernels() { return table; }

}  // namespace texel::kernels
