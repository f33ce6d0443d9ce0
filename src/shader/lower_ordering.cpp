#include <cmath>

#include "shader/lower.h"
#include "shader/sorting.h"
#include "shader/tiling.h"

namespace texel::shader {
namespace {

/// A step is a texel along rows, and otherwise a slice.
int stepsOf(const ArgReduce& reduction) {
  return reduction.inner == 1 ? ceilDivide(reduction.length, 4) : reduction.length;
}

/// A texel holds four pivots, so each fetch leaves a fifth of the row rather than half.
Stages searchByTree(const Search& search, DType dtype, const char* isCounted) {
  int depth = 1;
  int leaves = 5;
  for (; leaves <= search.length; leaves *= 5) ++depth;
  const int pivots = leaves - 1;
  return {{.files = {"search_tree"},
           .form = Form::Texel,
           .dtype = dtype,
           .size = search.rows * pivots,
           .rowLength = pivots,
           .operands = {{"sorted", input(0)}},
           .integers = {{"axisLength", search.length},
                        {"leaves", leaves},
                        {"beyondBits", dtype == DType::Float32 ? toWord(NAN) : INT32_MAX}},
           .work = {4, 200, 150}},
          {.files = {"search_descent"},
           .form = Form::Texel,
           .dtype = DType::Int32,
           .size = search.rows * search.count,
           .rowLength = search.count,
           .operands = {{"tree", resultOf(0), Access::StoredRows, pivots},
                        {"values", input(1), Access::FusedTexels, search.count}},
           .defines = {{"IS_COUNTED", isCounted},
                       {"Values", dtype == DType::Float32 ? "vec4" : "ivec4"}},
           .integers = {{"axisLength", search.length}, {"depth", depth}, {"nodes", pivots / 4}},
           .work = loopOf(depth, 4, 70)}};
}

}  // namespace

Schedules schedules(const ArgReduce& primitive, const Context& context) {
  Schedules all;
  const int lines = ceilDivide(primitive.outer * primitive.inner, 4);
  addSplits(all, {}, lines, stepsOf(primitive), context, 4);
  return all;
}

/// The first stage finds the best of each part of the axis, and any others the best of those.
Stages build(const ArgReduce& primitive, const Schedule& schedule, const Context& context) {
  const auto [op, outer, length, inner] = primitive;
  const int stored = context.inputs[0].rowLength;
  const int rowLength = inner % stored == 0 ? stored : inner;
  Stages stages;
  int steps = stepsOf(primitive);
  do {
    const int parts = stages.empty() ? schedule.parts : leastParts(steps, 4);
    Stage stage{.files = {"arg_reduce"},
                .dtype = DType::Int32,
                .size = outer * parts * inner,
                .integers = {{"axisLength", length},
                             {"parts", parts},
                             {"partSteps", ceilDivide(steps, parts)},
                             {"steps", steps},
                             {"stepSpan", inner},
                             {"flip", op == Operator::Minimum ? -1 : 0}},
                .work = loopOf(ceilDivide(steps, parts), stages.empty() ? 1 : 2, 50)};
    if (!stages.empty()) {
      stage.operands = {{"x", input(0)}, {"candidates", lastOf(stages)}};
      stage.defines = {{"AMONG_CANDIDATES", ""}};
    } else if (inner == 1) {
      stage.operands = {{"x", input(0), Access::FusedTexels, length}};
      stage.defines = {{"ALONG_ROWS", ""}};
    } else {
      stage.form = Form::Texel;
      stage.rowLength = rowLength;
      stage.operands = {{"x", input(0), Access::FusedTexels, rowLength}};
      stage.integers.push_back({"stepRows", inner / rowLength});
    }
    stages.push_back(std::move(stage));
    steps = parts;
  } while (steps > 1);
  return stages;
}

Stages build(const TopK& primitive, const Context& context) {
  Stages stages;
  appendTopK(stages, primitive, input(0), context.inputs[0].dtype);
  return stages;
}

Schedules schedules(const Search& primitive, const Context& /*context*/) {
  constexpr int longest = 1 << 17;  // Its tree, of up to five times as much, is still one row.
  const bool fits =
      primitive.length <= longest && primitive.rows * primitive.length <= maxElements / 16;
  if (!fits) return {{Algorithm::Direct}};
  return {{Algorithm::Direct}, {Algorithm::Tree}};
}

Stages build(const Search& primitive, const Schedule& schedule, const Context& context) {
  if (schedule.algorithm == Algorithm::Tree) {
    return searchByTree(primitive, context.inputs[0].dtype,
                        primitive.countsEqual ? "lessThanEqual" : "lessThan");
  }
  return {{.files = {"search"},
           .dtype = DType::Int32,
           .size = context.output.size,
           .operands = {{"sorted", input(0)}, {"values", input(1)}},
           .defines = {{"IS_BELOW", primitive.countsEqual ? "<=" : "<"},
                       {"Value", context.inputs[0].dtype == DType::Float32 ? "float" : "int"}},
           .integers = {{"axisLength", primitive.length}, {"rowValues", primitive.count}},
           .work = loopOf(halvingsOf(primitive.length), 1, 35)}};
}

}  // namespace texel::shader
