#include "core/text.h"
#include "shader/lower.h"
#include "shader/slices.h"
#include "shader/sorting.h"
#include "shader/tiling.h"

namespace texel::shader {
namespace {

constexpr Origin updates = input(0);
constexpr Origin indices = input(1);

Stages scatterInOnePass(const Scatter& scatter, const Slices& slices) {
  Stage stage = slices.stage("scatter_few", scatter.slots);
  stage.operands = {slices.operand("updates", updates), {"indices", indices}};
  stage.integers.push_back({"updateCount", scatter.count});
  stage.work = loopOf(scatter.count, 2, 50);
  combineBy(stage, scatter.op);
  return {stage};
}

/// Sorting by index makes each slot's updates a range. Levels of totals, over blocks of the sorted
/// updates and blocks of those blocks, then cover a range of any length in few steps.
Stages scatterSorted(const Scatter& scatter, const Slices& slices, Value value) {
  constexpr int blockLength = 64;  // As in glsl/scatter.glsl.
  constexpr int longestLevel = 256;
  constexpr const char* levelNames[] = {"level1", "level2", "level3", "level4"};
  const auto [op, count, slots, inner] = scatter;

  Stages stages;
  appendTopK(stages, {1, count, count}, indices, DType::Int32);
  const Origin order = lastOf(stages);
  stages.push_back({.files = {"scatter_bounds"},
                    .dtype = DType::Int32,
                    .size = slots + 1,
                    .operands = {{"indices", indices}, {"order", order}},
                    .integers = {{"updateCount", count}},
                    .work = loopOf(halvingsOf(count), 2, 60)});

  Stage last = slices.stage("scatter", slots);
  last.operands = {
      slices.operand("updates", updates), {"order", order}, {"bounds", lastOf(stages)}};
  int levels = 0;
  int length = count;
  for (; length > longestLevel; length = ceilDivide(length, blockLength)) {
    const Reduce level{op, 1, length, inner};
    stages.push_back(levels == 0 ? blockTotals(level, blockLength, updates, value, order)
                                 : blockTotals(level, blockLength, lastOf(stages), value));
    last.operands.push_back(slices.operand(levelNames[levels++], lastOf(stages)));
  }
  last.defines.push_back({"LEVELS", text(levels)});
  last.integers.push_back({"updateCount", count});
  last.work = loopOf(std::min(ceilDivide(count, slots), 2 * longestLevel) + 1, 2, 50);
  // One slot may have almost all updates: two ends of each level, and the whole of the top one.
  last.mostFetches = static_cast<float>(2 * (levels * 2 * blockLength + length));
  combineBy(last, op);
  stages.push_back(std::move(last));
  return stages;
}

}  // namespace

Stages build(const Gather& primitive, const Context& context) {
  const auto [batch, outer, length, count, inner] = primitive;
  const Value& x = context.inputs[0];
  const Slices slices(inner, x);
  const bool fuses = count <= length;
  // Single elements can be computed as they are read only by way of their texels.
  const bool alongRows = inner == 1 && x.rowLength == length && fuses;
  Stage stage = slices.stage("gather", batch * outer * count);
  stage.operands = {alongRows ? Operand{"x", input(0), Access::FusedTexels, length}
                              : slices.operand("x", input(0), fuses),
                    {"indices", indices}};
  stage.defines.push_back({"ALONG_ROWS", alongRows ? "1" : "0"});
  stage.integers.insert(stage.integers.end(),
                        {{"batchLines", outer}, {"axisLength", length}, {"picks", count}});
  stage.work = {2, 60, 60};
  for (Operand& operand : stage.operands) operand.reads = 1;
  stage.isInlinable = true;
  return {stage};
}

Schedules schedules(const Scatter& primitive, const Context& /*context*/) {
  if (leastParts(primitive.count, 4) > 1) return {{Algorithm::Sorted}};
  return {{Algorithm::Direct}, {Algorithm::Sorted}};
}

Stages build(const Scatter& primitive, const Schedule& schedule, const Context& context) {
  const Slices slices(primitive.inner, context.inputs[0]);
  return schedule.algorithm == Algorithm::Direct
             ? scatterInOnePass(primitive, slices)
             : scatterSorted(primitive, slices, context.inputs[0]);
}

}  // namespace texel::shader
