#include "core/text.h"
#include "graph/reduction.h"
#include "shader/lower.h"
#include "shader/tiling.h"

namespace texel::shader {
namespace {

/// Adds one stage, and returns what it leaves to do.
Reduce appendStage(Stages& stages, const Reduce& reduction, Origin source, Value value,
                   const Context& context) {
  const auto [op, outer, length, inner] = reduction;
  const DType dtype = value.dtype;
  const bool alongRows = inner == 1;
  const int rowLength = inner % value.rowLength == 0 ? value.rowLength : inner;
  const int steps = alongRows ? ceilDivide(length, 4) : length;
  const int parts = chooseParts(outer * ceilDivide(inner, 4), steps, 64, context);
  stages.push_back({
      .files = {"reduce"},
      .form = Form::Texel,
      .dtype = dtype,
      .size = outer * parts * inner,
      .rowLength = rowLength,
      .operands = {{"x", source, Access::FusedTexels, alongRows ? length : rowLength}},
      .defines = {{"COMBINE", text("op", infoOf(op).name)}, {"ALONG_ROWS", alongRows ? "1" : "0"}},
      .integers = {{"axisLength", length},
                   {"parts", parts},
                   {"partSteps", ceilDivide(steps, parts)},
                   {"steps", steps},
                   {"stepRows", inner / rowLength},
                   {"identityBits", toWord(identityOf(op, dtype), dtype)}},
      .fetches = ceilDivide(steps, parts),
      .readsOwnRow = alongRows && parts == 1,
  });
  return {op, outer, parts, inner};
}

}  // namespace

void appendReduction(Stages& stages, Reduce reduction, Origin source, Value value,
                     const Context& context) {
  // Rows with unused lanes can be read by texel only as they are stored: add them up first.
  const int stored = value.rowLength;
  if (reduction.inner == 1 && stored % 4 != 0 && stored > 1 && reduction.length % stored == 0 &&
      reduction.length / stored >= 256) {
    const Reduce rows{reduction.op, reduction.outer, reduction.length / stored, stored};
    appendReduction(stages, rows, source, value, context);
    reduction.length = stored;
    source = lastOf(stages);
  }
  do {
    reduction = appendStage(stages, reduction, source, value, context);
    source = lastOf(stages);
  } while (reduction.length > 1);
}

void appendSumOfParts(Stages& stages, int parts, const Context& context) {
  if (parts == 1) return;
  const Value partials{context.output.dtype, stages.back().size, stages.back().rowLength};
  appendReduction(stages, {Operator::Add, 1, parts, partials.size / parts}, lastOf(stages),
                  partials, context);
  stages.back().size = context.output.size;
}

Stages lower(const Reduce& primitive, const Context& context) {
  Stages stages;
  appendReduction(stages, primitive, input(0), context.inputs[0], context);
  return stages;
}

}  // namespace texel::shader
