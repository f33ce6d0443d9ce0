#include "shader/accessors.h"

#include "core/error.h"
#include "shader/fetch.h"

namespace texel::shader {
namespace {

/// Writes statements that take one axis off `index`, innermost first, and add it to `at`.
/// `index` starts below `count`.
void writeAxis(Writer& out, const Axis& axis, bool isOutermost, int count,
               const std::string& stride) {
  out.line("c = ",
           isOutermost ? "index" : text(peelFor(count), "(index, ", out.uniform(axis.extent), ")"),
           ";");
  out.line("at += c * ", stride, ";");
  if (axis.isPadded()) {
    out.line("inside = inside && within(c - ", out.uniform(axis.low), ", ",
             out.uniform(axis.high - axis.low), ");");
  }
}

/// Writes statements that fetch `texel`, whose lane `c & 3` is the view's element `index`.
void writeFlatFetch(Writer& out, const std::string& sampler, const Load& load, DType dtype) {
  const std::vector<Axis>& axes = load.view.axes;
  out.line("int c = 0, at = ", out.uniform(load.view.offset), ";");
  if (load.view.isPadded()) out.line("bool inside = true;");
  for (auto axis = axes.size(); axis-- > 0;) {
    writeAxis(out, axes[axis], axis == 0, load.view.size(), out.uniform(axes[axis].stride));
  }
  out.line("c = ", peelFor(load.layout.size), "(at, ", out.uniform(load.layout.rowLength), ");");
  out.line(texelType(dtype), " texel = ", sampler, "Texel(", sampler, "Row(at), c >> 2);");
}

/// Writes statements that set `at` to the stored row and texel where row `index` starts.
void writeRowStart(Writer& out, const AlignedRows& rows) {
  int count = 1;
  for (const auto& row : rows.axes) count *= row.axis.extent;
  out.line("int c = 0; ivec2 at = ", out.uniform({rows.firstRow, rows.firstTexel}), ";");
  for (auto axis = rows.axes.size(); axis-- > 0;) {
    const auto& [along, rowStride, texelStride] = rows.axes[axis];
    writeAxis(out, along, axis == 0, count, out.uniform({rowStride, texelStride}));
  }
}

void writePadding(Writer& out, const Load& load, DType dtype) {
  if (!load.view.isPadded()) return;
  out.line(texelType(dtype), " fill = ", texelType(dtype), "(", out.scalar(load.view.fill, dtype),
           ");\ntexel = inside ? texel : fill;");
}

void writeAlignedAccessor(Writer& out, std::string_view name, const Load& load, DType dtype,
                          const AlignedRows& rows) {
  const std::string sampler = out.sampler(load, dtype);
  out.line(texelType(dtype), " ", name, "(int index, int column) {");
  if (load.view.isPadded()) out.line("bool inside = true;");
  writeRowStart(out, rows);
  out.line(texelType(dtype), " texel = ", sampler, "Texel(", sampler, "Row(at.x), at.y + column);");
  writePadding(out, load, dtype);
  if (const Axis& columns = rows.columns; columns.isPadded()) {
    out.line("texel = select(lanesWithin(column, ", out.uniform(columns.low), ", ",
             out.uniform(columns.high - columns.low), "), texel, fill);");
  }
  out.line("return texel;\n}");
}

/// Writes `name(int index)`, which gives a whole texel if `isTexel`, and else one of its lanes.
void writeFlatAccessor(Writer& out, std::string_view name, const Load& load, DType dtype,
                       bool isTexel) {
  const std::string sampler = out.sampler(load, dtype);
  out.line(isTexel ? texelType(dtype) : scalarType(dtype), " ", name, "(int index) {");
  writeFlatFetch(out, sampler, load, dtype);
  writePadding(out, load, dtype);
  out.line(isTexel ? "return texel;\n}" : "return laneOf(texel, c & 3);\n}");
}

/// Writes the accessors that follow from `nameRow` and `nameNear`.
void writeGroups(Writer& out, const char* name, int group) {
  out.define(text(name, "Texel(start, column)"), name, "Near(start, column, 0, 0)");
  out.define(text(name, "Group"), group);
  out.define(text(name, "At(row, down, column)"), name, "Near(", name, "Row((row) + (down) / ",
             group, " * ", group, "), column, (down) % ", group, ", 0)");
}

void writeStoredMatrixStart(Writer& out, const Operand& operand) {
  out.define(text(operand.name, "Matrix(matrix)"), "ivec2((matrix) * ",
             out.uniform(operand.matrixRows), ", 0)");
}

/// Writes `nameMatrix`. Gives the operand's alignment if every matrix starts at a multiple of it.
int writeMatrixStart(Writer& out, const Operand& operand, const Load& load,
                     const AlignedRows& rows) {
  const int matrixRows = operand.matrixRows;
  if (readsAsStored(load, operand.rowLength)) {
    writeStoredMatrixStart(out, operand);
  } else {
    out.line("ivec2 ", operand.name, "Matrix(int index) { index *= ", out.uniform(matrixRows), ";");
    writeRowStart(out, rows);
    out.line("return at;\n}");
  }
  int starts = rows.firstRow | (rows.axes.back().axis.extent > matrixRows ? matrixRows : 0);
  for (const auto& outer : std::span(rows.axes).first(rows.axes.size() - 1)) {
    starts |= outer.rowStride;
  }
  return starts % operand.alignment == 0 ? operand.alignment : 1;
}

}  // namespace

void writeElementAccessor(Writer& out, std::string_view name, const Load& load, DType dtype) {
  writeFlatAccessor(out, name, load, dtype, false);
}

bool writeTexelAccessor(Writer& out, std::string_view name, const Load& load, DType dtype,
                        int rowLength) {
  if (const auto rows = alignRows(load.view, rowLength, load.layout)) {
    writeAlignedAccessor(out, name, load, dtype, *rows);
    return rows->axes.empty();
  }
  const Lanes lanes = classifyLanes(load.view, rowLength, load.layout);
  const std::string at = text(name, "At");
  writeFlatAccessor(out, at, load, dtype, lanes == Lanes::OneTexel);
  const char* type = texelType(dtype);
  out.line(type, " ", name, "(int row, int column) {");
  out.line("int i = row * ", out.uniform(rowLength), " + column * 4;");
  if (lanes == Lanes::Apart && load.inlined) {
    // Four calls would be four copies of the inlined part, and sixteen of one within that.
    out.line(type, " lanes = ", type, "(0);\nLOOP(lane, 0) { lanes = ", type, "(lanes.yzw, ", at,
             "(i + lane)); UNTIL(lane, ", out.uniform(4), "); }\nreturn lanes;\n}");
  } else {
    const std::string others =
        lanes == Lanes::Apart ? text(", ", at, "(i + 1), ", at, "(i + 2), ", at, "(i + 3)") : "";
    out.line("return ", type, "(", at, "(i)", others, ");\n}");
  }
  return false;
}

bool readsAsStored(const Load& load, int rowLength) {
  return load.view.isPrefix() && rowLength == load.layout.rowLength;
}

std::string writeRowAccessors(Writer& out, const Operand& operand, const Load& load, DType dtype,
                              bool isForInnerLoop) {
  const Layout& layout = load.layout;
  const char* name = operand.name;
  const std::string sampler = out.sampler(load, dtype, isForInnerLoop);
  const auto rows = alignRows(load.view, operand.rowLength, layout);
  if (!rows) fail("the rows of operand ", name, " do not align");
  const bool isAsStored = operand.matrixRows > 0 || readsAsStored(load, operand.rowLength);
  const int alignment =
      operand.matrixRows > 0 ? writeMatrixStart(out, operand, load, *rows) : operand.alignment;
  if (isAsStored && layout.layers <= alignment) {
    // Every start is in the first layer, which the compiler cannot tell.
    out.define(text(name, "Row(row)"), "ivec3(", sampler, "Row(row).xy, 0)");
  } else if (isAsStored) {
    out.define(text(name, "Row"), sampler, "Row");
  } else {
    out.line("ivec3 ", name, "Row(int index) {");
    writeRowStart(out, *rows);
    out.line("return ", sampler, "Row(at.x) + ivec3(at.y, 0, 0);\n}");
  }

  // Rows that share a start are a line apart if the mapping is plain, and else a layer apart.
  const bool takesOffsets = isForInnerLoop && layout.mapping != Mapping::Wrapped;
  const bool goesByLines = takesOffsets && layout.mapping == Mapping::Plain;
  int group = goesByLines ? operand.alignment : std::min(alignment, layout.layers);
  if (!isAsStored || load.inlined) group = 1;
  writeGroups(out, name, group);

  const char* place = "(start + ivec3(0, 0, down), (column) + (right))";
  std::string value = text(sampler, "Texel", place);
  if (!load.inlined) {
    const char* offset = goesByLines ? "0), 0, ivec2(right, down))" : "down), 0, ivec2(right, 0))";
    value = text(sampler, "Unpack(",
                 takesOffsets
                     ? text("texelFetchOffset(", sampler, ", start + ivec3(column, 0, ", offset)
                     : text(sampler, "Fetch", place),
                 ")");
  }
  const bool isGrid = encodingOf(layout.format).levels > 0;
  if (isGrid) {
    value = text(operand.isFactor ? "unscaledOnGrid(" : "onGrid(", value, ", ", sampler, "Grid())");
  }
  out.define(text(name, "Near(start, column, down, right)"), value);
  return isGrid && operand.isFactor ? text(" * scaleOfGrid(", sampler, "Grid())") : "";
}

int writeComputedRowAccessors(Writer& out, const Operand& operand) {
  const char* name = operand.name;
  const int group = operand.matrixRows % operand.alignment == 0 ? operand.alignment : 1;
  if (operand.matrixRows > 0) writeStoredMatrixStart(out, operand);
  out.define(text(name, "Row(row)"), "ivec3(0, row, 0)");
  out.define(text(name, "Near(start, column, down, right)"), name,
             "Of((start).y, down, (column) + (right))");
  writeGroups(out, name, group);
  return group;
}

}  // namespace texel::shader
