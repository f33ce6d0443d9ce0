#include "shader/slices.h"

#include "core/layout.h"
#include "core/text.h"
#include "graph/reduction.h"

namespace texel::shader {
namespace {

int rowLengthWithin(int slice, int stored) {
  if (slice < 3) return 0;
  if (stored >= 3 && slice % stored == 0) return stored;
  const int natural = naturalRowLength({slice});
  return slice % natural == 0 ? natural : 0;
}

}  // namespace

Slices::Slices(int size, const Value& value)
    : dtype_(value.dtype), size_(size), rowLength_(rowLengthWithin(size, value.rowLength)) {}

Stage Slices::stage(const char* file, int count) const {
  const bool byTexels = rowLength_ > 0;
  return {.files = {"slices", file},
          .form = byTexels ? Form::Texel : Form::Element,
          .dtype = dtype_,
          .size = count * size_,
          .rowLength = rowLength_,
          .defines = {{"BY_TEXELS", byTexels ? "1" : "0"}},
          .integers = {{"sliceSpan", byTexels ? size_ / rowLength_ : size_}}};
}

Operand Slices::operand(const char* name, Origin origin, bool fuses) const {
  if (rowLength_ == 0) return {name, origin};
  return {name, origin, fuses ? Access::FusedTexels : Access::Texels, rowLength_};
}

void combineBy(Stage& stage, Operator op) {
  stage.defines.push_back({"COMBINE", text("op", infoOf(op).name)});
  stage.integers.push_back({"identityBits", toWord(identityOf(op, stage.dtype), stage.dtype)});
}

Stage blockTotals(const Reduce& reduction, int blockLength, Origin source, const Value& value,
                  std::optional<Origin> order) {
  const Slices slices(reduction.inner, value);
  const int blocks = ceilDivide(reduction.length, blockLength);
  Stage stage = slices.stage("block_totals", reduction.outer * blocks);
  stage.operands = {slices.operand("x", source, true)};
  if (order) stage.operands.push_back({"order", *order});
  stage.defines.push_back({"STEP_AT", order ? "order" : "int"});
  stage.integers.insert(
      stage.integers.end(),
      {{"axisLength", reduction.length}, {"blocks", blocks}, {"blockSteps", blockLength}});
  stage.work = loopOf(blockLength, order ? 2 : 1, 30);
  combineBy(stage, reduction.op);
  return stage;
}

Stage rowBlockTotals(const Reduce& reduction, int blockLength, Origin source, DType dtype) {
  const int blocks = ceilDivide(reduction.length, blockLength);
  Stage stage{.files = {"row_block_totals"},
              .form = Form::Texel,
              .dtype = dtype,
              .size = reduction.outer * blocks,
              .rowLength = blocks,
              .operands = {{"x", source, Access::FusedTexels, reduction.length}},
              .integers = {{"axisLength", reduction.length}, {"blockSteps", blockLength / 4}},
              .work = loopOf(blockLength / 4, 4, 100)};
  combineBy(stage, reduction.op);
  return stage;
}

}  // namespace texel::shader
