#include "core/text.h"
#include "graph/reduction.h"
#include "shader/lower.h"
#include "shader/tiling.h"

namespace texel::shader {
namespace {

/// A step is a texel along rows, and otherwise a slice.
int stepsOf(const Reduce& reduction) {
  return reduction.inner == 1 ? ceilDivide(reduction.length, 4) : reduction.length;
}

/// Rows with unused lanes can be read by texel only as they are stored, so many of them are added
/// up first. Gives the reduction with which to begin.
Reduce firstReduction(const Reduce& reduction, const Value& value) {
  const auto [op, outer, length, inner] = reduction;
  const int stored = value.rowLength;
  const bool hasManyRaggedRows =
      inner == 1 && stored % 4 != 0 && stored > 1 && length % stored == 0 && length / stored >= 256;
  return hasManyRaggedRows ? Reduce{op, outer, length / stored, stored} : reduction;
}

int rowLengthOf(const Reduce& reduction, const Value& value) {
  return reduction.inner % value.rowLength == 0 ? value.rowLength : reduction.inner;
}

/// Whether the axis is whole groups of that many neighbouring rows.
bool unrolls(const Reduce& reduction, const Value& value, int unroll) {
  return reduction.inner > 1 && reduction.inner == rowLengthOf(reduction, value) &&
         reduction.length % unroll == 0;
}

Stage reductionStage(const Reduce& reduction, int parts, int unroll, Origin source,
                     const Value& value) {
  const auto [op, outer, length, inner] = reduction;
  const bool alongRows = inner == 1;
  const int rowLength = rowLengthOf(reduction, value);
  const int steps = stepsOf(reduction) / unroll;
  const int partSteps = ceilDivide(steps, parts);
  const auto rows = static_cast<float>(unroll);
  // By the listings for Apple's M1, a turn finds one address, and its other rows take little more.
  Work work = loopOf(partSteps, rows, 17 + 9 * rows);
  work.registers += 4 * (rows - 1);
  return {
      .files = {"reduce"},
      .form = Form::Texel,
      .dtype = value.dtype,
      .size = outer * parts * inner,
      .rowLength = rowLength,
      .operands = {{.name = "x",
                    .origin = source,
                    .access = Access::FusedTexels,
                    .rowLength = alongRows ? length : rowLength,
                    .alignment = unroll,
                    .places = rows}},
      .defines = {{"COMBINE", text("op", infoOf(op).name)},
                  {"ALONG_ROWS", text(alongRows)},
                  {"UNROLL", text(unroll)},
                  {"FOR_ROWS(body)", unrolledLoop("n", unroll)}},
      .integers = {{"axisLength", length},
                   {"parts", parts},
                   {"partSteps", partSteps},
                   {"steps", steps},
                   {"stepRows", unroll * inner / rowLength},
                   {"identityBits", toWord(identityOf(op, value.dtype), value.dtype)}},
      .work = work,
      .sharing = alongRows && parts == 1 ? Sharing::ByRows : Sharing::None,
      .isInlinable = true,
  };
}

}  // namespace

void appendReduction(Stages& stages, Reduce reduction, Origin source, const Value& value, int parts,
                     int unroll) {
  do {
    if (!unrolls(reduction, value, unroll)) unroll = 1;
    parts = std::max(parts, leastParts(stepsOf(reduction) / unroll, unroll));
    stages.push_back(reductionStage(reduction, parts, unroll, source, value));
    reduction.length = std::exchange(parts, 1);
    source = lastOf(stages);
  } while (reduction.length > 1);
}

void appendSumOfParts(Stages& stages, int parts, int matrices, const Value& output) {
  const Value partials{output.dtype, stages.back().size, stages.back().rowLength};
  if (partials.size == output.size) return;
  const std::size_t first = stages.size();
  appendReduction(stages, {Operator::Add, 1, parts, output.size}, lastOf(stages), partials);
  View withoutSpareRows = View::contiguous({parts * matrices, partials.size / parts / matrices});
  withoutSpareRows.slice(1, 0, output.size / matrices);
  stages[first].operands[0].view = withoutSpareRows.simplified();
}

Schedules schedules(const Reduce& primitive, const Context& context) {
  const Reduce first = firstReduction(primitive, context.inputs[0]);
  Schedules all;
  const int fragments = first.outer * ceilDivide(first.inner, 4);
  addSplits(all, {}, fragments, stepsOf(first), context);
  // No texture has more layers, and each further row would need an address of its own.
  constexpr int unroll = 8;
  // Beside longer work it would save under a fifth, and eight copies of that might fit no program.
  constexpr float longestFused = 64;
  const Value& value = context.inputs[0];
  if (unrolls(first, value, unroll) && value.fusedLength <= longestFused) {
    addSplits(all, {.unroll = unroll}, fragments, stepsOf(first) / unroll, context, unroll);
  }
  return all;
}

Stages build(const Reduce& primitive, const Schedule& schedule, const Context& context) {
  const Value& value = context.inputs[0];
  const Reduce first = firstReduction(primitive, value);
  Stages stages;
  appendReduction(stages, first, input(0), value, schedule.parts, schedule.unroll);
  if (first.inner != primitive.inner) {
    appendReduction(stages, {first.op, first.outer, first.inner, 1}, lastOf(stages), value);
  }
  return stages;
}

}  // namespace texel::shader
