#include "shader/expression.h"

#include <utility>

#include "shader/accessors.h"

namespace texel::shader {
namespace {

/// Gives the GLSL for a load, and whether that is the same in every row.
std::pair<std::string, bool> writeLoad(Writer& out, const Term& term, const std::string& accessor,
                                       const Site& site) {
  const bool hasManyRows = term.load.view.size() > site.rowLength;
  const bool isWalked = site.tile > 1 || site.isInnerLoop;
  if (isWalked && hasManyRows && readsAsStored(term.load, site.rowLength)) {
    out.sampler(term.load, term.dtype, site.isInnerLoop);
    const Operand rows{accessor.c_str(), {}, Access::Rows, site.rowLength, site.tile};
    writeRowAccessors(out, rows, term.load, term.dtype, false);
    return {text(accessor, "At(firstRow, i, column)"), false};
  }
  const bool isSame = writeTexelAccessor(out, accessor, term.load, term.dtype, site.rowLength);
  return {text(accessor, isSame ? "(0, column)" : "(row, column)"), isSame};
}

}  // namespace

Statements writeExpression(Writer& out, const Expression& expression, const Site& site) {
  Statements statements{
      .once = {}, .perRow = {}, .value = text("v", expression.size() - 1), .shared = {}};
  std::vector<bool> isSameInRows;
  for (const Term& term : expression) {
    const std::size_t index = isSameInRows.size();
    std::string value;
    bool isSame = term.kind != Term::Kind::StageResult;
    if (term.kind == Term::Kind::Constant) {
      value = text(texelType(term.dtype), "(", out.constant(term.source, term.dtype), ")");
    } else if (term.kind == Term::Kind::StageResult) {
      value = site.stageResult;
    } else if (term.kind == Term::Kind::PartTexel) {
      value = text("result", term.source);
    } else if (term.kind == Term::Kind::PartElement) {
      value = text("result", term.source, ".xxxx");
    } else if (term.kind == Term::Kind::Load) {
      std::tie(value, isSame) = writeLoad(out, term, text(site.name, "Load", index), site);
      if (isSame && site.holdsShared) {
        const std::string fetch = std::exchange(value, text(site.name, "Shared", index));
        out.line(texelType(term.dtype), " ", value, " = ", texelType(term.dtype), "(0);");
        append(statements.shared, value, " = ", fetch, "; ");
      }
    } else {
      append(value, "op", infoOf(term.op).name);
      for (int i = 0; i < infoOf(term.op).arity; ++i) {
        append(value, i == 0 ? "(v" : ", v", term.arguments[i]);
        isSame = isSame && isSameInRows[term.arguments[i]];
      }
      value += ')';
    }
    append(isSame ? statements.once : statements.perRow, texelType(term.dtype), " v", index, " = ",
           value, "; ");
    isSameInRows.push_back(isSame);
  }
  return statements;
}

}  // namespace texel::shader
