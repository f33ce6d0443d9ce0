#include "core/text.h"
#include "shader/lower.h"
#include "shader/tiling.h"

namespace texel::shader {

Stages lower(const MatMul& primitive, const Context& context) {
  const auto [batch, rows, depth, columns, transposeA, transposeB] = primitive;
  const int steps = ceilDivide(depth, 4);
  int tile = chooseTile(rows, columns, context);
  const int fragments = batch * ceilDivide(rows, tile) * ceilDivide(columns, 4);
  const int parts = chooseParts(fragments, steps, 16, context);
  // A tile lies within one matrix, and within one part of its sum.
  while (batch > 1 && rows % tile != 0) tile /= 2;
  const int partRows = parts > 1 ? roundUp(rows, tile) : rows;
  const int partSize = batch * partRows * columns;

  Stages stages{{
      .files = {"product", "matmul"},
      .form = Form::Tile,
      .dtype = context.output.dtype,
      .size = sizeOf({parts, partSize}),
      .rowLength = columns,
      .tile = tile,
      .operands = {transposeA ? Operand{"a", input(0), Access::StoredRows, rows}
                              : Operand{"a", input(0), Access::Rows, depth},
                   transposeB ? Operand{"b", input(1), Access::Rows, depth}
                              : Operand{"b", input(1), Access::StoredRows, columns}},
      .defines = {{"LANES", text(std::min(depth, 4))},
                  {"RAGGED", text(depth > 4 && depth % 4 != 0)},
                  {"TRANSPOSE_A", text(bool{transposeA})},
                  {"TRANSPOSE_B", text(bool{transposeB})}},
      .integers = {{"batch", batch},
                   {"rows", partRows},
                   {"depth", depth},
                   {"columns", columns},
                   {"partSteps", ceilDivide(steps, parts)}},
      .fetches = std::int64_t{tile + 4} * ceilDivide(steps, parts),
  }};
  appendSumOfParts(stages, parts, context);
  return stages;
}

}  // namespace texel::shader
