#include <cmath>

#include "shader/lower.h"
#include "shader/sorting.h"
#include "shader/tiling.h"

namespace texel::shader {
namespace {

/// Whether a search has enough values to repay a pass over the sorted rows.
bool suitsTree(const Search& search) {
  constexpr int longest = 1 << 17;  // Its tree, of up to five times as much, is still one row.
  return search.length <= longest && search.count >= search.length / 4 && search.count >= 4 &&
         search.rows * search.count >= 1024;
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
                        {"beyondBits", dtype == DType::Float32 ? toWord(NAN) : INT32_MAX}}},
          {.files = {"search_descent"},
           .form = Form::Texel,
           .dtype = DType::Int32,
           .size = search.rows * search.count,
           .rowLength = search.count,
           .operands = {{"tree", resultOf(0), Access::StoredRows, pivots},
                        {"values", input(1), Access::FusedTexels, search.count}},
           .defines = {{"IS_COUNTED", isCounted},
                       {"Values", dtype == DType::Float32 ? "vec4" : "ivec4"}},
           .integers = {{"axisLength", search.length}, {"depth", depth}, {"nodes", pivots / 4}}}};
}

}  // namespace

/// The first stage finds the best of each part of the axis, and any others the best of those.
Stages lower(const ArgReduce& primitive, const Context& context) {
  const auto [op, outer, length, inner] = primitive;
  const int stored = context.inputs[0].rowLength;
  const int rowLength = inner % stored == 0 ? stored : inner;
  Stages stages;
  int steps = inner == 1 ? ceilDivide(length, 4) : length;
  do {
    const int parts = chooseParts(ceilDivide(outer * inner, 4), steps, 64, context);
    Stage stage{.files = {"arg_reduce"},
                .dtype = DType::Int32,
                .size = outer * parts * inner,
                .integers = {{"axisLength", length},
                             {"parts", parts},
                             {"partSteps", ceilDivide(steps, parts)},
                             {"steps", steps},
                             {"stepSpan", inner},
                             {"flip", op == Operator::Minimum ? -1 : 0}},
                .fetches = std::int64_t{4} * ceilDivide(steps, parts)};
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

Stages lower(const TopK& primitive, const Context& context) {
  Stages stages;
  appendTopK(stages, primitive, input(0), context.inputs[0].dtype);
  return stages;
}

Stages lower(const Search& primitive, const Context& context) {
  if (suitsTree(primitive)) {
    return searchByTree(primitive, context.inputs[0].dtype,
                        primitive.countsEqual ? "lessThanEqual" : "lessThan");
  }
  return {{.files = {"search"},
           .dtype = DType::Int32,
           .size = context.output.size,
           .operands = {{"sorted", input(0)}, {"values", input(1)}},
           .defines = {{"IS_BELOW", primitive.countsEqual ? "<=" : "<"},
                       {"Value", context.inputs[0].dtype == DType::Float32 ? "float" : "int"}},
           .integers = {{"axisLength", primitive.length}, {"rowValues", primitive.count}}}};
}

}  // namespace texel::shader
