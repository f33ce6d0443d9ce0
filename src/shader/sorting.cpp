#include "shader/sorting.h"

#include <algorithm>

#include "shader/slices.h"

namespace texel::shader {
namespace {

/// Both are fixed by glsl/shortlist.glsl.
constexpr int groupLength = 32;
constexpr int shortlistLength = 16;

/// The longest row that one fragment reads whole.
constexpr int longestSweep = 1024;

void appendMerges(Stages& stages, const TopK& problem, Origin source, int runs) {
  while (runs > 1) {
    const int inputRuns = runs;
    const int inputLength = stages.back().rowLength;
    const int runLength = std::min(2 * inputLength, problem.k);
    runs = ceilDivide(runs, 2);
    stages.push_back({.files = {"merge"},
                      .form = Form::Texel,
                      .dtype = DType::Int32,
                      .size = problem.rows * runs * runLength,
                      .rowLength = runLength,
                      .operands = {{"x", source, Access::Texels, problem.length},
                                   {"sorted", lastOf(stages), Access::Texels, inputLength}},
                      .integers = {{"axisLength", problem.length},
                                   {"runs", runs},
                                   {"inputRuns", inputRuns},
                                   {"inputLength", inputLength}},
                      .work = loopOf(halvingsOf(inputLength) + 3, 4, 150)});
  }
}

}  // namespace

void appendTopK(Stages& stages, const TopK& problem, Origin source, DType dtype) {
  const auto [rows, length, k] = problem;
  const bool isGrouped = length > longestSweep && length / groupLength >= 2 * k;
  if (isGrouped) {
    stages.push_back(
        rowBlockTotals({Operator::Maximum, rows, length, 1}, groupLength, source, dtype));
    appendTopK(stages, {rows, ceilDivide(length, groupLength), k}, lastOf(stages), dtype);
  }
  const int steps = ceilDivide(isGrouped ? k * groupLength : length, 4);
  const int runSteps = k <= shortlistLength ? steps : shortlistLength / 4;
  const int runs = ceilDivide(steps, runSteps);
  const int runLength = std::min(k, shortlistLength);
  Stage stage{.files = {"shortlist"},
              .form = Form::Texel,
              .dtype = DType::Int32,
              .size = rows * runs * runLength,
              .rowLength = runLength,
              .operands = {{"x", source, Access::FusedTexels, length}},
              .defines = {{"GROUPED", isGrouped ? "1" : "0"}},
              .integers = {{"axisLength", length},
                           {"steps", steps},
                           {"runs", runs},
                           {"runSteps", runSteps},
                           {"lastColumn", (runLength - 1) / 4}},
              .work = loopOf(runSteps, 2, 250),
              // All of an ascending row is inserted, and each item takes as long as eight fetches.
              .mostFetches = static_cast<float>(runSteps * 4 * 8)};
  if (isGrouped) stage.operands.push_back({"groups", lastOf(stages), Access::Texels, k});
  stages.push_back(std::move(stage));
  appendMerges(stages, problem, source, runs);
}

}  // namespace texel::shader
