// A long axis is cut into blocks, whose totals are scanned in turn. An element's result is then the
// total before its block and the few steps within it, so the work is linear in the length.
#include "shader/lower.h"
#include "shader/slices.h"

namespace texel::shader {
namespace {

/// A step is a texel along rows, and otherwise a slice.
constexpr int blockSteps = 4;
constexpr int mostStepsInOnePass = 16;

bool runsAlongRows(const Scan& scan, const Limits& limits) {
  const bool fitsLayer = ceilDivide(scan.length, 4) / limits.textureSize < limits.textureSize;
  return scan.inner == 1 && scan.length >= 3 && fitsLayer;
}

void appendScan(Stages& stages, const Scan& scan, Origin source, const Value& value,
                bool alongRows) {
  const auto [op, outer, length, inner, isExclusive, isReversed] = scan;
  const int steps = alongRows ? ceilDivide(length, 4) : length;
  const bool hasBlocks = steps > mostStepsInOnePass;
  const int blocks = hasBlocks ? ceilDivide(steps, blockSteps) : 1;
  if (hasBlocks) {
    const Reduce totals{op, outer, length, inner};
    stages.push_back(alongRows ? rowBlockTotals(totals, 4 * blockSteps, source, value.dtype)
                               : blockTotals(totals, blockSteps, source, value));
    appendScan(stages, {op, outer, blocks, inner, true, isReversed}, lastOf(stages), value,
               alongRows);
  }

  Stage stage;
  if (alongRows) {
    stage = {.files = {"row_scan"},
             .form = Form::Texel,
             .dtype = value.dtype,
             .size = outer * length,
             .rowLength = length,
             .operands = {{"x", source, hasBlocks ? Access::FusedTexels : Access::Texels, length}}};
    if (hasBlocks) stage.operands.push_back({"carried", lastOf(stages), Access::Texels, blocks});
  } else {
    const Slices slices(inner, value);
    stage = slices.stage("scan", outer * length);
    stage.operands = {slices.operand("x", source, hasBlocks)};
    if (hasBlocks) stage.operands.push_back(slices.operand("carried", lastOf(stages)));
  }
  stage.defines.push_back({"HAS_BLOCKS", hasBlocks ? "1" : "0"});
  stage.integers.insert(stage.integers.end(), {{"axisLength", length},
                                               {"blocks", blocks},
                                               {"blockSteps", hasBlocks ? blockSteps : steps},
                                               {"exclusive", isExclusive},
                                               {"reversed", isReversed}});
  stage.work = loopOf(hasBlocks ? blockSteps : steps, 1, 30);
  combineBy(stage, op);
  stages.push_back(std::move(stage));
}

}  // namespace

Stages build(const Scan& primitive, const Context& context) {
  Stages stages;
  appendScan(stages, primitive, input(0), context.inputs[0],
             runsAlongRows(primitive, context.limits));
  return stages;
}

}  // namespace texel::shader
