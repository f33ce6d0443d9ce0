// Sparse tensors: a matrix of coordinates, one row for each value. tfjs's tests fix the words of
// most errors here.
#include <algorithm>
#include <cmath>

#include "graph/indexing.h"
#include "graph/movement.h"
#include "kernels/families.h"
#include "kernels/host_inputs.h"

namespace texel::kernels {
namespace {

Tensor coordinateMatrix(const Call& call, Key key, std::size_t rank) {
  Tensor matrix = typedInput(call, key, DType::Int32);
  require(matrix.rank() == 2 && matrix.shape[1] == static_cast<int>(rank), key.name,
          " must be a matrix of ", rank, " columns, one for each axis, not of shape ",
          matrix.shape);
  return matrix;
}

/// A stable counting sort by row, in which an empty row keeps one place for the default value.
Outputs fillEmptyRows(const Call& call) {
  const std::span<const int> denseShape = readIntegers(call, "denseShape");
  require(!denseShape.empty() && denseShape[0] >= 0, "denseShape must start with a row count");
  const int rows = checkedLength(denseShape[0]);
  const int rank = static_cast<int>(denseShape.size());
  const Tensor indices = coordinateMatrix(call, "indices", rank);
  const Tensor values = call.input("values", 1);
  const int count = indices.shape[0];
  require(values.size() == count, "there are ", values.size(), " values for ", count, " indices");
  require(rows > 0 || count == 0, "denseShape has no rows, but indices.shape[0] = ", count);
  const Tensor filler = typedInput(call, "defaultValue", values.dtype);
  require(filler.rank() == 0, "defaultValue must be a scalar, not of shape ", filler.shape);

  const std::span<const int> coordinates = call.read(indices);
  std::vector<int> places(rows);  // At first each row's length, and then its next free place.
  for (int entry = 0; entry < count; ++entry) {
    const int row = coordinates[entry * rank];
    requireVerbatim(row >= 0, "indices(", entry, ", 0) is invalid: ", row, " < 0");
    requireVerbatim(row < rows, "indices(", entry, ", 0) is invalid: ", row, " >= ", rows);
    ++places[row];
  }
  const int total = count + static_cast<int>(std::ranges::count(places, 0));
  std::vector<int> newCoordinates(sizeOf({total, rank}));
  std::vector<int> isEmpty(rows);
  for (int row = 0, place = 0; row < rows; ++row) {
    isEmpty[row] = places[row] == 0;
    newCoordinates[place * rank] = row;
    place += std::max(std::exchange(places[row], place), 1);
  }

  std::vector<int> newPlaces(count);
  for (int entry = 0; entry < count; ++entry) {
    const std::span<const int> point = coordinates.subspan(entry * rank, rank);
    const int place = newPlaces[entry] = places[point[0]]++;
    std::ranges::copy(point, newCoordinates.begin() + place * rank);
  }
  return {constant(newCoordinates, {total, rank}),
          scatterReplace(broadcastTo(filler, {total}), values, vectorOf(newPlaces)),
          vectorOf(isEmpty, DType::Bool), vectorOf(newPlaces)};
}

/// The dense form is never made, so it may be far larger than any tensor.
std::int64_t denseSizeOf(const Shape& shape) {
  if (std::ranges::count(shape, 0) > 0) return 0;
  std::int64_t size = 1;
  for (const int extent : shape) {
    require(size <= INT64_MAX / extent, "shape ", shape, " spans more than 2^63 elements");
    size *= extent;
  }
  return size;
}

Shape resolveShape(Shape shape, std::int64_t size) {
  int unknown = -1;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    requireVerbatim(shape[axis] >= -1, "size ", axis, " must be non-negative, not ", shape[axis]);
    if (shape[axis] >= 0) continue;
    require(unknown < 0, "only one output dimension may be -1, but axes ", unknown, " and ", axis,
            " are");
    unknown = axis;
    shape[axis] = 1;
  }
  const std::int64_t known = denseSizeOf(shape);
  if (unknown < 0) {
    require(known == size, "Input to reshape is a tensor with ", size, " dense values, but shape ",
            shape, " holds ", known);
    return shape;
  }
  require(known > 0, "-1 has no meaning unless all specified input sizes are non-zero");
  require(size % known == 0, "the dense size ", size, " is not a multiple of ", known);
  require(size / known <= INT32_MAX, "the inferred extent ", size / known, " does not fit int32");
  shape[unknown] = static_cast<int>(size / known);
  return shape;
}

Outputs reshapeSparse(const Call& call) {
  const std::span<const int> given = readIntegers(call, "inputShape");
  const std::span<const int> wanted = readIntegers(call, "newShape");
  const Shape from(given.begin(), given.end());
  for (const int extent : from) require(extent >= 0, "inputShape ", from, " has a negative extent");
  const Shape to = resolveShape({wanted.begin(), wanted.end()}, denseSizeOf(from));
  const Tensor indices = coordinateMatrix(call, "inputIndices", from.size());
  const int count = indices.shape[0];
  const int rank = static_cast<int>(to.size());
  require(count == 0 || denseSizeOf(from) > 0, "the empty shape ", from, " cannot hold ", count,
          " values");

  auto coordinate = call.read(indices).begin();
  std::vector<int> reshaped(sizeOf({count, rank}));
  for (int entry = 0; entry < count; ++entry) {
    std::int64_t offset = 0;
    for (const int extent : from) {
      require(*coordinate >= 0 && *coordinate < extent, "inputIndices[", entry, "] has coordinate ",
              *coordinate, ", outside shape ", from);
      offset = offset * extent + *coordinate++;
    }
    for (int axis = rank - 1; axis >= 0; --axis) {
      reshaped[entry * rank + axis] = static_cast<int>(offset % to[axis]);
      offset /= to[axis];
    }
  }
  return {constant(reshaped, {count, rank}), vectorOf(to)};
}

/// The number of segments that sorted ids name.
int segmentCount(std::span<const int> ids) {
  if (ids.empty()) return 0;
  requireVerbatim(ids.back() >= 0, "segment ids must be >= 0");
  const int count = checkedLength(ids.back() + 1.0);
  for (std::size_t i = 0; i + 1 < ids.size(); ++i) {
    requireVerbatim(ids[i] <= ids[i + 1], "segment ids are not increasing");
    requireVerbatim(ids[i] >= 0 && ids[i] < count, "Segment id ", ids[i], " out of range [0, ",
                    count, "), possibly because segmentIds input is not sorted.");
  }
  return count;
}

/// Floats are summed in float64 and integers in int64, so a result is rounded, or wraps, only once.
Word sumOfColumn(const Word* column, int stride, std::span<const int> rows, int divisor,
                 DType dtype) {
  if (dtype == DType::Float32) {
    double sum = 0;
    for (const int row : rows) sum += std::bit_cast<float>(column[row * stride]);
    return toWord(sum / divisor, dtype);
  }
  std::int64_t sum = 0;
  for (const int row : rows) sum += column[row * stride];
  return static_cast<Word>(sum / divisor);
}

Tensor reduceSegments(const Call& call, bool isMean) {
  const Tensor data = call.input("data");
  require(data.rank() > 0, "data must have an axis, but is a scalar");
  require(data.dtype == DType::Float32 || data.dtype == DType::Int32,
          "data must be float32 or int32, not ", data.dtype);
  const std::span<const int> indices = readIntegers(call, "indices");
  const std::span<const int> ids = readIntegers(call, "segmentIds");
  require(ids.size() == indices.size(), "there are ", ids.size(), " segmentIds for ",
          indices.size(), " indices");
  Shape shape = data.shape;
  shape[0] = segmentCount(ids);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    require(indices[i] >= 0 && indices[i] < data.shape[0], "indices[", i, "] == ", indices[i],
            " out of range [0, ", data.shape[0], ")");
  }

  const std::span<const Word> elements = readWords(call, data);
  const int width = sizeOf(shape, 1, data.rank());
  std::vector<Word> results(sizeOf(shape));
  for (int first = 0, last = 0; first < std::ssize(ids); first = last) {
    while (last < std::ssize(ids) && ids[last] == ids[first]) ++last;
    for (int column = 0; column < width; ++column) {
      results[ids[first] * width + column] =
          sumOfColumn(&elements[column], width, indices.subspan(first, last - first),
                      isMean ? last - first : 1, data.dtype);
    }
  }
  return constant(results, shape, data.dtype);
}

Outputs segmentMean(const Call& call) { return {reduceSegments(call, true)}; }

Outputs segmentSum(const Call& call) { return {reduceSegments(call, false)}; }

constexpr Kernel table[] = {
    {"SparseFillEmptyRows", fillEmptyRows, OnHost | ReturnsList},
    {"SparseReshape", reshapeSparse, OnHost | ReturnsList},
    {"SparseSegmentMean", segmentMean, OnHost},
    {"SparseSegmentSum", segmentSum, OnHost},
};

}  // namespace

Family sparseKernels() { return table; }

}  // namespace texel::kernels
