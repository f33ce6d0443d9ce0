// Ragged tensors: flat values, and for each ragged axis its splits. Row i of an axis holds items
// splits[i] up to splits[i + 1] of the next axis, or of the values. tfjs's tests fix the words of
// the verbatim errors.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "graph/indexing.h"
#include "graph/movement.h"
#include "kernels/families.h"
#include "kernels/host_inputs.h"

namespace texel::kernels {
namespace {

using Splits = std::vector<int>;

std::span<const int> readPartition(const Call& call, const Tensor& partition) {
  require(partition.dtype == DType::Int32 && partition.rank() <= 1,
          "a row partition must be an int32 vector, not ", partition.dtype, " of shape ",
          partition.shape);
  return call.read(partition);
}

Splits readSplits(const Call& call, const Tensor& partition) {
  const std::span<const int> splits = readPartition(call, partition);
  requireVerbatim(!splits.empty(), "Ragged splits may not be empty");
  requireVerbatim(splits[0] >= 0, "Ragged splits must be non-negative");
  requireVerbatim(std::ranges::is_sorted(splits),
                  "Ragged splits must be sorted in ascending order");
  return {splits.begin(), splits.end()};
}

Splits splitsOfRowIds(std::span<const int> ids, int rows) {
  Splits splits(checkedLength(rows + 1.0));
  for (int least = 0; const int id : ids) {
    require(id >= least && id < rows, "row ids must ascend within [0, ", rows, "), but ", id,
            " does not");
    least = id;
    ++splits[id + 1];
  }
  std::partial_sum(splits.begin(), splits.end(), splits.begin());
  return splits;
}

int rowCount(const Splits& splits) { return static_cast<int>(splits.size()) - 1; }

void requireWithin(const std::vector<Splits>& levels, const Tensor& values) {
  requireVerbatim(values.rank() > 0, "params.rank must be nonzero");
  for (std::size_t level = 0; level < levels.size(); ++level) {
    const int items = level + 1 < levels.size() ? rowCount(levels[level + 1]) : values.shape[0];
    requireVerbatim(levels[level].back() <= items, "Ragged splits must not point past values");
  }
}

Outputs gatherRagged(const Call& call) {
  const Tensor values = call.input("paramsDenseValues");
  const Tensor indices = typedInput(call, "indices", DType::Int32);
  std::vector<Splits> levels;
  for (const Tensor& splits : call.inputs("paramsNestedSplits")) {
    levels.push_back(readSplits(call, splits));
  }
  require(!levels.empty(), "the input 'paramsNestedSplits' is missing");
  requireWithin(levels, values);

  // The axes of the indices become ragged axes whose rows are all of one length.
  Outputs outputs;
  for (int axis = 1; axis < indices.rank(); ++axis) {
    Splits splits(sizeOf(indices.shape, 0, axis) + 1);
    for (int row = 0; int& split : splits) split = row++ * indices.shape[axis];
    outputs.push_back(vectorOf(splits));
  }

  const std::span<const int> chosen = call.read(indices);
  std::vector<int> rows(chosen.begin(), chosen.end());
  for (int place = 0; const int row : rows) {
    requireVerbatim(row >= 0 && row < rowCount(levels[0]), "indices[", place++, "] = ", row,
                    " is not in [0, ", rowCount(levels[0]), ")");
  }
  for (const Splits& level : levels) {
    Splits splits{0};
    for (const int row : rows) {
      splits.push_back(checkedLength(splits.back() + (level[row + 1] - level[row])));
    }
    std::vector<int> items(splits.back());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      std::iota(items.begin() + splits[i], items.begin() + splits[i + 1], level[rows[i]]);
    }
    rows = std::move(items);
    // A scalar index takes the outermost axis away.
    if (indices.rank() > 0 || &level != levels.data()) outputs.push_back(vectorOf(splits));
  }

  outputs.push_back(gather(values, vectorOf(rows)));
  return outputs;
}

Outputs raggedRange(const Call& call) {
  const DType dtype = call.input("starts").dtype;
  require(dtype == DType::Float32 || dtype == DType::Int32, "starts must be float32 or int32, not ",
          dtype);
  Shape shape;
  for (const Key key : {Key("starts"), Key("limits"), Key("deltas")}) {
    const Tensor input = typedInput(call, key, dtype);
    requireVerbatim(input.rank() <= 1, key.name, " must be a scalar or vector");
    if (shape.empty()) shape = input.shape;
    requireVerbatim(input.rank() == 0 || input.shape == shape,
                    "starts, limits, and deltas must have the same shape");
  }
  const int rows = sizeOf(shape);
  const auto perRow = [&](Key key) {
    std::vector<double> numbers = readNumbers(call, call.input(key));
    if (numbers.size() == 1) numbers = std::vector<double>(rows, numbers[0]);
    return numbers;
  };
  const std::vector<double> start = perRow("starts");
  const std::vector<double> limit = perRow("limits");
  const std::vector<double> delta = perRow("deltas");

  Splits splits{0};
  for (int row = 0; row < rows; ++row) {
    requireVerbatim(delta[row] != 0, "Requires delta != 0");
    const double length = std::ceil((limit[row] - start[row]) / delta[row]);
    requireVerbatim(length <= INT32_MAX, "Requires ((limit - start) / delta) <= ", INT32_MAX);
    splits.push_back(checkedLength(splits.back() + std::max(length, 0.0)));
  }
  std::vector<Word> values(splits.back());
  for (int row = 0; row < rows; ++row) {
    for (int step = 0; step < splits[row + 1] - splits[row]; ++step) {
      values[splits[row] + step] = toWord(start[row] + step * delta[row], dtype);
    }
  }
  return {vectorOf(splits), vectorOf(values, dtype)};
}

struct Partitions {
  int rows = 0;
  std::vector<Splits> levels;
};

Partitions readPartitions(const Call& call) {
  const std::string types = call.text("rowPartitionTypes") + ',';
  const std::vector<Tensor> tensors = call.inputs("rowPartitionTensors");
  require(std::ranges::count(types, ',') == std::ssize(tensors),
          "rowPartitionTypes must name one type for each of the ", tensors.size(), " tensors");
  Partitions partitions;
  int rows = -1;  // Of the level to come.
  for (std::string_view rest = types; const Tensor& tensor : tensors) {
    const std::string_view type = rest.substr(0, rest.find(','));
    rest.remove_prefix(type.size() + 1);
    if (type == "FIRST_DIM_SIZE" && rows < 0) {
      require(tensor.size() == 1, "FIRST_DIM_SIZE must be one number, not of shape ", tensor.shape);
      rows = partitions.rows = readPartition(call, tensor)[0];
      require(rows >= 0, "FIRST_DIM_SIZE must be at least 0, not ", rows);
      continue;
    }
    require(type == "ROW_SPLITS" || (type == "VALUE_ROWIDS" && rows >= 0),
            "rowPartitionTypes must be FIRST_DIM_SIZE or ROW_SPLITS and then ROW_SPLITS or "
            "VALUE_ROWIDS, so '",
            type, "' is out of place");
    const Splits& splits = partitions.levels.emplace_back(
        type == "ROW_SPLITS" ? readSplits(call, tensor)
                             : splitsOfRowIds(readPartition(call, tensor), rows));
    if (rows < 0) partitions.rows = rowCount(splits);
    rows = splits.back();
  }
  return partitions;
}

/// The shape asked for, with the least extents that hold everything in place of each -1.
Shape denseShape(const Call& call, const Partitions& partitions, const Tensor& values) {
  Shape tight{partitions.rows};
  for (const Splits& splits : partitions.levels) {
    int longest = 0;
    for (int row = 0; row < rowCount(splits); ++row) {
      longest = std::max(longest, splits[row + 1] - splits[row]);
    }
    tight.push_back(longest);
  }
  const std::size_t raggedAxes = tight.size();
  tight = joinShapes(tight, subshape(values.shape, 1, values.rank()));

  const Tensor given = typedInput(call, "shape", DType::Int32);
  const std::span<const int> extents = call.read(given);
  if (given.rank() == 0 && extents[0] == -1) return tight;
  const Shape asked(extents.begin(), extents.end());
  const auto requireFit = [&](bool fits) {
    require(fits, "shape ", asked, " and a ragged tensor within ", tight, " are incompatible");
  };
  requireFit(given.rank() == 1 && asked.size() == tight.size());
  Shape shape = tight;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (asked[axis] == -1) continue;
    requireFit(axis < raggedAxes || asked[axis] == tight[axis]);
    shape[axis] = asked[axis];
  }
  return shape;
}

/// The default value, broadcast to every item of a dense tensor of `shape`.
Tensor filledWithDefault(const Call& call, const Tensor& values, const Shape& shape) {
  const Tensor filler = typedInput(call, "defaultValue", values.dtype);
  const Shape item = subshape(values.shape, 1, values.rank());
  bool fits = filler.rank() < values.rank();
  for (int axis = -1; fits && axis >= -filler.rank(); --axis) {
    fits = filler.extent(axis) == 1 || filler.extent(axis) == values.extent(axis);
  }
  require(fits, "defaultValue of shape ", filler.shape, " and items of shape ", item,
          " are incompatible");
  return broadcastTo(filler, shape);
}

Outputs raggedToDense(const Call& call) {
  const Tensor values = call.input("values");
  const Partitions partitions = readPartitions(call);
  requireWithin(partitions.levels, values);
  const int available =
      partitions.levels.empty() ? values.shape[0] : rowCount(partitions.levels[0]);
  const Shape shape = denseShape(call, partitions, values);
  const Tensor dense = filledWithDefault(call, values, shape);
  if (dense.size() == 0) return {dense};

  // The items that the shape does not crop, level by level, and where each goes.
  std::vector<int> items(std::min({partitions.rows, available, shape[0]}));
  std::iota(items.begin(), items.end(), 0);
  std::vector<int> places = items;
  for (int axis = 1; const Splits& splits : partitions.levels) {
    const int extent = shape[axis++];
    const std::vector<int> rows = std::exchange(items, {});
    const std::vector<int> rowPlaces = std::exchange(places, {});
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const int length = std::min(splits[rows[i] + 1] - splits[rows[i]], extent);
      for (int column = 0; column < length; ++column) {
        items.push_back(splits[rows[i]] + column);
        places.push_back(rowPlaces[i] * extent + column);
      }
    }
  }

  Shape list = values.shape;
  list[0] = sizeOf(shape, 0, static_cast<int>(partitions.levels.size()) + 1);
  const Tensor chosen = gather(values, vectorOf(items));
  return {reshape(scatterReplace(reshape(dense, list), chosen, vectorOf(places)), shape)};
}

constexpr Kernel table[] = {
    {"RaggedGather", gatherRagged, OnHost | ReturnsList},
    {"RaggedRange", raggedRange, OnHost | ReturnsList},
    {"RaggedTensorToTensor", raggedToDense, OnHost},
};

}  // namespace

Family raggedKernels() { return table; }

}  // namespace texel::kernels
