#include "core/text.h"
#include "shader/lower.h"
#include "shader/tiling.h"

namespace texel::shader {
namespace {

/// Four terms for each row of a tile. The counts follow the listings of Mesa's compiler for Apple's
/// M1: each turn finds its addresses, and its other fetches are constant offsets from those.
Work productStep(int tile, int unroll) {
  const auto rows = static_cast<float>(tile);
  const float instructions =
      16 * rows + 2 * (rows + 4) + (30 + 2 * rows) / static_cast<float>(unroll);
  return {rows + 4, instructions, instructions, 8 * rows + (unroll > 1 ? 48.0F : 26.0F)};
}

}  // namespace

Schedules schedules(const MatMul& primitive, const Context& context) {
  const auto [batch, rows, depth, columns, transposeA, transposeB] = primitive;
  const int steps = std::max(depth / 4, 1);
  Schedules all;
  for (const int tile : tilesFor(rows, context)) {
    const int fragments = batch * ceilDivide(rows, tile) * ceilDivide(columns, 4);
    addSplits(all, {.tile = tile}, fragments, steps, context);
    for (int unroll = 2; tile > 1 && unroll <= (transposeA ? 2 : 4) && depth % (4 * unroll) == 0;
         unroll *= 2) {
      addSplits(all, {.tile = tile, .unroll = unroll}, fragments, steps / unroll, context, unroll);
    }
  }
  return all;
}

Stage productStage(const MatMul& product, const Schedule& schedule, Origin a, Origin b,
                   DType dtype) {
  const auto [batch, rows, depth, columns, transposeA, transposeB] = product;
  const auto [algorithm, tile, parts, unroll] = schedule;
  const int turns = depth / 4 / unroll;
  // A tile lies within one matrix, and within one part of its sum.
  const bool isSliced = batch > 1 || parts > 1;
  const int paddedRows = isSliced ? roundUp(rows, tile) : rows;
  const bool keepsRows = !transposeA && parts == 1 && paddedRows == rows;
  const auto alignment = [&](int most, int matrixRows) {
    return product.batch == 1 || matrixRows % most == 0 ? most : 1;
  };
  const int stepRows = std::min(4 * unroll, 8);
  // In attention over a cache, the depth is another for each token.
  const bool takesAnyTail = rows == 1 && batch > 1 && unroll == 1;
  const auto steps = static_cast<float>(ceilDivide(ceilDivide(depth, 4), parts));
  const bool hasTail = takesAnyTail || depth % 4 > 0;
  const auto stepsInCode = static_cast<float>(unroll + (hasTail ? 1 : 0));
  Work step = productStep(tile, unroll);
  // Rows that share no start keep one each.
  if (alignment(tile, rows) == 1) step.registers += 2 * static_cast<float>(tile - 1);
  return {
      .files = {"product", "matmul"},
      .form = Form::Tile,
      .dtype = dtype,
      .size = sizeOf({parts, batch, paddedRows, columns}),
      .rowLength = columns,
      .tile = tile,
      .operands = {{.name = "a",
                    .origin = a,
                    .access = transposeA ? Access::StoredRows : Access::Rows,
                    .rowLength = transposeA ? rows : depth,
                    .alignment = transposeA ? stepRows : alignment(tile, rows),
                    .matrixRows = transposeA ? depth : 0,
                    .reads = steps * static_cast<float>(tile),
                    .places =
                        stepsInCode * static_cast<float>(transposeA ? roundUp(tile, 4) : tile),
                    .announcesColumns = !transposeA,
                    .reach = keepsRows ? std::optional(Reach{}) : std::nullopt},
                   {.name = "b",
                    .origin = b,
                    .access = transposeB ? Access::Rows : Access::StoredRows,
                    .rowLength = transposeB ? depth : columns,
                    .alignment = transposeB ? alignment(4, columns) : stepRows,
                    .matrixRows = transposeB ? 0 : depth,
                    .reads = steps * 4,
                    .places = stepsInCode * 4,
                    .isFactor = true}},
      .defines = {{"SLICED", text(isSliced)},
                  {"UNROLL", text(turns > 0 ? unroll : 0)},
                  {"HAS_TAIL", text(hasTail)},
                  {"TAIL", takesAnyTail ? "(depth & 3)" : text(depth % 4)},
                  {"TRANSPOSE_A", text(bool{transposeA})},
                  {"TRANSPOSE_B", text(bool{transposeB})},
                  {"FOR_STEPS(body)", unrolledLoop("n", unroll)},
                  {"FOR_LANES(body)", unrolledLoop("j", transposeB ? 4 : 0)}},
      .integers = {{"batch", batch},
                   {"rows", rows},
                   {"paddedRows", paddedRows},
                   {"depth", depth},
                   {"columns", columns},
                   {"turns", turns},
                   {"partTurns", ceilDivide(turns, parts)}},
      .work = {step.fetches * steps,
               step.instructions * steps + 20 + 8.0F * static_cast<float>(tile),
               step.length * static_cast<float>(unroll), step.registers},
      .sharing = rows == 1 && !isSliced ? Sharing::WithItsLike : Sharing::None,
      .isInlinable = tile == 1,
  };
}

Stages build(const MatMul& primitive, const Schedule& schedule, const Context& context) {
  Stages stages{productStage(primitive, schedule, input(0), input(1), context.output.dtype)};
  appendSumOfParts(stages, schedule.parts, primitive.batch, context.output);
  return stages;
}

}  // namespace texel::shader
