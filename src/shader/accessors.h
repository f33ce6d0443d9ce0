// The functions through which a shader reads a load.
#pragma once

#include <string_view>

#include "shader/writer.h"

namespace texel::shader {

/// Writes `name(int index)`.
void writeElementAccessor(Writer& out, std::string_view name, const Load& load, DType dtype);

/// Writes `name(int row, int column)`, and says whether its value is the same in every row.
bool writeTexelAccessor(Writer& out, std::string_view name, const Load& load, DType dtype,
                        int rowLength);

/// Whether a load's rows are its texture's rows.
bool readsAsStored(const Load& load, int rowLength);

/// Writes what `Access::Rows` promises, for a load whose rows align and have no padding. Gives the
/// GLSL, if any, that has to follow the stage's result because a factor's scale was left out.
std::string writeRowAccessors(Writer& out, const Operand& operand, const Load& load, DType dtype,
                              bool isForInnerLoop);

/// The same for an operand whose texels come from `nameOf(firstRow, down, column)`. Gives the
/// number of which `firstRow` will be a multiple.
int writeComputedRowAccessors(Writer& out, const Operand& operand);

}  // namespace texel::shader
