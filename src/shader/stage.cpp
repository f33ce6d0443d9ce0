#include "shader/stage.h"

#include "core/text.h"

namespace texel::shader {

std::string structureOf(const Stage& stage) {
  std::string structure = text(stage.tile);
  for (const char* file : stage.files) structure += file;
  for (const auto& [name, value] : stage.defines) append(structure, name, value);
  for (const Operand& operand : stage.operands) append(structure, operand.alignment);
  return structure;
}

}  // namespace texel::shader
