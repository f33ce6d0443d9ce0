// Puts a pass's program together: accessors, the stage's own files, the epilogue and the frame.
#include <algorithm>
#include <cmath>

#include "shader/accessors.h"
#include "shader/expression.h"
#include "shader/fetch.h"
#include "shader/glsl.h"
#include "shader/pass.h"
#include "shader/tiling.h"

namespace texel::shader {
namespace {

/// Writes `nameOf(firstRow, i, column)`: an operand's expression `i` rows past a multiple of
/// `group`. Its textures find that row once for the whole group.
void writeInGroups(Writer& out, const Operand& operand, const Expression& expression, int group) {
  const Site site{.name = operand.name,
                  .rowLength = operand.rowLength,
                  .tile = group,
                  .isInnerLoop = operand.isByRows(),
                  .holdsShared = operand.announcesColumns && group > 1};
  const auto [once, perRow, value, shared] = writeExpression(out, expression, site);
  out.line(texelType(expression.back().dtype), " ", operand.name,
           "Of(int firstRow, int i, int column) { int row = firstRow + i; ", once, perRow,
           "return ", value, "; }");
  if (!operand.announcesColumns) return;
  out.line("void ", operand.name, "Enter(int column) { ", shared, "}");
}

/// Gives what `writeRowAccessors` does.
std::string writeOperandByRows(Writer& out, const Operand& operand, const Expression& expression) {
  if (expression.size() > 1) {
    writeInGroups(out, operand, expression, writeComputedRowAccessors(out, operand));
    return "";
  }
  if (operand.announcesColumns) out.define(text(operand.name, "Enter(column)"), "");
  const Term& term = expression[0];
  // A single row is mapped by its length, which must not change the program.
  const bool knowsMapping = operand.access == Access::StoredRows || term.load.layout.rows() > 1;
  return writeRowAccessors(out, operand, term.load, term.dtype, knowsMapping);
}

/// Gives what `writeRowAccessors` does.
std::string writeOperand(Writer& out, const Operand& operand, const Expression& expression) {
  if (operand.isByRows()) return writeOperandByRows(out, operand, expression);
  const Term& last = expression.back();
  if (operand.access != Access::Elements) {
    writeInGroups(out, operand, expression, operand.alignment);
    out.line(texelType(last.dtype), " ", operand.name, "(int row, int column) { return ",
             operand.name, "Of(row, 0, column); }");
  } else if (last.kind == Term::Kind::Constant) {
    out.line(scalarType(last.dtype), " ", operand.name, "(int index) { return ",
             out.constant(last.source, last.dtype), "; }");
  } else {
    writeElementAccessor(out, operand.name, last.load, last.dtype);
  }
  return "";
}

void writeStage(Writer& out, const Stage& stage, const Layout& output) {
  const int indices = stage.form == Form::Element ? output.size : output.rows() + stage.tile;
  out.define("peelRow", peelFor(indices));
  out.define("Scalar", scalarType(stage.dtype));
  out.define("Texel", texelType(stage.dtype));
  out.define("SCALAR_FROM_BITS", stage.dtype == DType::Float32 ? "intBitsToFloat" : "int");
  for (const auto& [name, value] : stage.defines) out.define(name, value);
  for (const auto& [name, value] : stage.integers) out.define(name, out.uniform(value));
  if (stage.form == Form::Tile) {
    const NamedTexels sums{"sum", stage.tile};
    out.define("SUMS(value)", sums.declaration());
    out.define("FOR_SUMS(body)", sums.loop());
    out.line("Texel tile[TILE];");
  }
  for (const char* file : stage.files) out.line(glslFile(file));
  if (stage.form == Form::Element) {
    out.define("outputRowLength", out.uniform(output.rowLength));
    out.define("outputSize", out.uniform(output.size));
    out.line(glslFile("elements"));
  }
}

/// Writes all that a part calls, and gives the statements that compute its rows.
Statements writePart(Writer& out, const Part& part, const Layout& output) {
  out.define("TILE", part.tile());
  out.define("FOR_TILE(body)", unrolledLoop("i", part.tile()));
  // All accessors come before the stage's macros, whose names they might otherwise meet.
  constexpr const char* results[] = {"computeLanes(row, column)", "compute(row, column)",
                                     "tile[i]"};
  std::string result = part.stage ? results[static_cast<int>(part.stage->form)] : "";
  for (std::size_t i = 0; i < part.operands.size(); ++i) {
    result += writeOperand(out, part.stage->operands[i], part.operands[i]);
  }
  Statements statements =
      writeExpression(out, part.epilogue, {"epilogue", output.rowLength, part.tile(), result});
  if (!part.stage) return statements;
  writeStage(out, *part.stage, output);
  if (part.stage->form == Form::Tile) statements.once.insert(0, "compute(firstRow, column); ");
  return statements;
}

/// Writes the functions that stand for the textures of a part's inlined loads.
void writeInlined(Writer& out, const Part& part) {
  forEachLoad(part, [&](const Term& term, const Operand*) {
    const Load& load = term.load;
    if (!load.inlined || out.knowsInlined(load)) return;
    writeInlined(out, *load.inlined);
    const std::string name = out.addInlined(load);
    const char* type = texelType(term.dtype);
    const auto [once, perRow, value, shared] = writePart(out, *load.inlined, load.layout);
    out.line(type, " inlined(int row, int column) { const int i = 0; int firstRow = row; ", once,
             perRow, "return ", value, "; }");
    out.endScope(text("Of", name));
    out.line("ivec3 ", name, "Row(int row) { return ivec3(0, row, 0); }");
    out.line(type, " ", name, "Texel(ivec3 row, int column) { return inlinedOf", name,
             "(row.y, row.x + column); }");
    out.endScope("");
  });
}

/// Writes `finishPart`, which leaves the part's last texel in `result` for the later parts, and
/// sets its render targets if it is written. Gives the call of it.
std::string writeFinish(Writer& out, const Pass& pass, int number) {
  const Part& part = pass.parts[number];
  const bool isWritten = number >= pass.unwritten;
  const Layout result = isWritten ? pass.output : Layout{pass.output.rows()};
  writeInlined(out, part);
  const char* type = texelType(part.epilogue.back().dtype);
  const auto [once, perRow, value, shared] = writePart(out, part, result);
  if (isWritten) {
    out.line("layout(location = ", number - pass.unwritten, ") out ", type, " targets", number,
             "[TILE];");
  }
  out.line(type, " result", number, " = ", type, "(0);");
  out.define("FINISH_ROW", "int row = firstRow + i; ", perRow,
             isWritten ? text("targets", number, "[i] = ") : "", "result", number, " = ",
             encodingOf(result.format).rounding, "(", value, ")");
  // Not by FOR_TILE, since ANGLE refuses a macro that comes to more than 10,000 tokens.
  out.line("void finishPart(int firstRow, int column) { ", once,
           unrolledLoop("i", part.tile(), "FINISH_ROW"), "}");
  const std::string suffix = number > 0 ? text("OfPart", number) : "";
  out.endScope(suffix);
  return text("finishPart", suffix, isWritten ? "(firstRow, column); " : "(firstRow, 0); ");
}

}  // namespace

Shader generate(const Pass& pass) {
  const Layout& output = pass.output;
  Writer out;
  out.uniform({0, 0, toWord(NAN), toWord(INFINITY)});
  const std::string lastPosition = out.uniform(output.positions() - 1);
  std::string calls;
  for (int number = 0; number < std::ssize(pass.parts); ++number) {
    calls += writeFinish(out, pass, number);
  }
  out.define("finish(firstRow, column)", calls);
  out.define("peelPosition", peelFor(output.positions()));
  out.define("lastPosition", lastPosition);
  out.define("outputTexelsPerRow", out.uniform(output.texelsPerRow()));
  out.define("outputLayers", out.uniform(output.layers));
  out.line(glslFile("frame"));
  return std::move(out).finish();
}

}  // namespace texel::shader
