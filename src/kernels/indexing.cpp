// Kernels that read or write at given indices.
#include "graph/indexing.h"

#include "graph/elementwise.h"
#include "graph/movement.h"
#include "graph/subgraph.h"
#include "kernels/families.h"

namespace texel::kernels {
namespace {

Tensor indicesOf(const Call& call, Key key) {
  Tensor indices = call.input(key);
  require(indices.dtype == DType::Int32, key.name, " must be int32, not ", indices.dtype);
  return indices;
}

/// As in TensorFlow, an index out of range is an error only where there is no GPU to stall for it.
/// Nor is it one in a captured function, whose arguments have no elements yet.
std::span<const int> indicesToCheck(const Call& call, const Tensor& indices) {
  if (call.hasDevice()) return {};
  if (!call.excusesPlaceholders()) return call.read(indices);
  const Subgraph recipe({&indices.node, 1}, &Node::isLeaf);
  for (int index = 0; index < recipe.size(); ++index) {
    if (recipe[index].as<Placeholder>()) return {};
  }
  return call.read(indices);
}

/// The indices take turns along the axes of `extents`.
void checkRange(const Call& call, const Tensor& indices, const Shape& extents) {
  for (std::size_t at = 0; const int index : indicesToCheck(call, indices)) {
    const int extent = extents[at++ % extents.size()];
    require(index >= 0 && index < extent, "the index value ", index, " is not in [0, ", extent - 1,
            "]");
  }
}

/// A shape as a list of slices, and the places in that list that some coordinates name.
struct Addresses {
  Tensor indices;
  int slots;
  Shape slice;

  [[nodiscard]] Shape listShape() const { return joinShapes({slots}, slice); }
};

Addresses addressesOf(const Call& call, const Tensor& coordinates, const Shape& shape) {
  const int rank = static_cast<int>(shape.size());
  require(coordinates.rank() > 0 && coordinates.extent(-1) <= rank, "indices of shape ",
          coordinates.shape, " must end in an axis no longer than the rank of ", shape);
  const Shape extents = subshape(shape, 0, coordinates.extent(-1));
  const int slots = sizeOf(extents);
  checkRange(call, coordinates, extents);
  return {flattenCoordinates(coordinates, extents), slots,
          subshape(shape, coordinates.extent(-1), rank)};
}

/// For the kernels that write, a scalar or a vector holds coordinates along the first axis.
Addresses destinationsOf(const Call& call, Key key, const Shape& shape) {
  Tensor coordinates = indicesOf(call, key);
  if (coordinates.rank() < 2) coordinates.shape = {coordinates.size(), 1};
  return addressesOf(call, coordinates, shape);
}

Tensor updatesFor(const Call& call, const Addresses& addresses) {
  Tensor updates = call.input("updates");
  const Shape shape = joinShapes(addresses.indices.shape, addresses.slice);
  require(updates.shape == shape, "updates must have shape ", shape, ", not ", updates.shape);
  return updates;
}

Outputs gatherKernel(const Call& call) {
  const Tensor x = call.input("x");
  const Tensor indices = indicesOf(call, "indices");
  const int axis = call.integer("axis", 0);
  const Tensor result = gather(x, indices, axis, call.integer("batchDims", 0));
  checkRange(call, indices, {x.extent(axis)});
  return {result};
}

Outputs gatherNd(const Call& call) {
  const Tensor x = call.input("params");
  require(x.rank() > 0, "params must not be a scalar");
  const Addresses addresses = addressesOf(call, indicesOf(call, "indices"), x.shape);
  return {gather(reshape(x, addresses.listShape()), addresses.indices)};
}

Outputs oneHot(const Call& call) {
  Tensor indices = indicesOf(call, "indices");
  indices.shape.push_back(1);
  const DType dtype = call.has("dtype") ? call.dtype("dtype") : DType::Int32;
  require(dtype != DType::String, "string is not supported");
  return {select(apply(Operator::Equal, {indices, iota({call.integer("depth")})}),
                 scalar(call.number("onValue", 1), dtype),
                 scalar(call.number("offValue", 0), dtype))};
}

Outputs scatterNd(const Call& call) {
  const Shape shape = call.integers("shape");
  const Addresses addresses = destinationsOf(call, "indices", shape);
  const Tensor updates = updatesFor(call, addresses);
  const Tensor sums = scatterAdd(updates, addresses.indices, addresses.slots);
  return {cast(reshape(sums, shape), updates.dtype)};
}

Tensor replaceAt(const Addresses& addresses, const Tensor& base, const Tensor& updates) {
  return reshape(scatterReplace(reshape(base, addresses.listShape()), updates, addresses.indices),
                 base.shape);
}

Outputs tensorScatterUpdate(const Call& call) {
  const Tensor base = call.input("tensor");
  const Addresses addresses = destinationsOf(call, "indices", base.shape);
  return {replaceAt(addresses, base, updatesFor(call, addresses))};
}

Outputs sparseToDense(const Call& call) {
  const Shape shape = call.integers("outputShape");
  const Addresses addresses = destinationsOf(call, "sparseIndices", shape);
  require(addresses.slice.empty(), "sparseIndices must have a coordinate for each axis of ", shape);
  return {replaceAt(addresses, broadcastTo(reshape(call.input("defaultValue"), {}), shape),
                    broadcastTo(call.input("sparseValues"), addresses.indices.shape))};
}

Outputs unsortedSegmentSum(const Call& call) {
  return {scatterAdd(call.input("x"), indicesOf(call, "segmentIds"), call.integer("numSegments"))};
}

/// Counts each row of the matrix x in bins of its own.
Tensor countRows(const Call& call, const Tensor& x, bool isBinary) {
  const int rows = x.shape[0];
  const int bins = call.integer("size");
  const Tensor weights = call.input("weights");
  require(weights.dtype <= DType::Float32, "weights must hold real numbers, not ", weights.dtype);
  require(weights.size() == 0 || weights.size() == x.size(), "weights must be empty or have ",
          x.size(), " elements, not shape ", weights.shape);
  for (const int value : indicesToCheck(call, x)) {
    require(value >= 0, "x must not be negative: ", value);
  }
  const int slots = sizeOf({rows, bins});
  Tensor indices = x;
  if (rows > 1) {
    const Tensor limit = scalar(bins, DType::Int32);
    const Tensor isInside = apply(Operator::GreaterEqual, {x, scalar(0, DType::Int32)}) *
                            apply(Operator::Less, {x, limit});
    indices = select(isInside, iota({rows, 1}) * limit + x, scalar(-1, DType::Int32));
  }
  const bool isWeighted = weights.size() > 0 && !isBinary;
  Tensor totals = scatterAdd(
      isWeighted ? reshape(weights, x.shape) : full(x.shape, 1, DType::Int32), indices, slots);
  if (isBinary) totals = cast(totals, DType::Bool);
  return cast(reshape(totals, {rows, bins}), weights.dtype);
}

Tensor countAll(const Call& call, const Tensor& x, bool isBinary) {
  return reshape(countRows(call, reshape(x, {1, x.size()}), isBinary), {-1});
}

Outputs denseBincount(const Call& call) {
  const Tensor x = indicesOf(call, "x");
  require(x.rank() <= 2, "x must have rank 2 at most, not shape ", x.shape);
  return {(x.rank() == 2 ? countRows : countAll)(call, x, call.flag("binaryOutput"))};
}

constexpr Kernel table[] = {
    {"Bincount",
     [](const Call& call) { return Outputs{countAll(call, indicesOf(call, "x"), false)}; }},
    {"DenseBincount", denseBincount},
    {"GatherNd", gatherNd},
    {"GatherV2", gatherKernel},
    {"OneHot", oneHot},
    {"ScatterNd", scatterNd},
    {"SparseToDense", sparseToDense},
    {"TensorScatterUpdate", tensorScatterUpdate},
    {"UnsortedSegmentSum", unsortedSegmentSum},
};

}  // namespace

Family indexingKernels() { return table; }

}  // namespace texel::kernels
