#include "shader/expression.h"

#include <algorithm>
#include <set>

#include "shader/accessors.h"
#include "shader/cost.h"

namespace texel::shader {
namespace {

/// Operations on floats, each of which takes the one before it and otherwise constants.
using Chain = std::vector<int>;

Chain chainFrom(const Expression& expression, int first, const std::vector<int>& uses) {
  const auto continues = [&](int index, int previous) {
    const Term& term = expression[index];
    const auto arguments = std::span(term.arguments).first(infoOf(term.op).arity);
    const auto isFloat = [&](int other) { return expression[other].dtype == DType::Float32; };
    const auto isConstant = [&](int other) {
      return expression[other].kind == Term::Kind::Constant;
    };
    return isFloat(index) && std::ranges::all_of(arguments, isFloat) && arguments[0] == previous &&
           std::ranges::all_of(arguments.subspan(1), isConstant);
  };
  Chain chain;
  int previous = expression[first].arguments[0];
  for (int index = first; index < std::ssize(expression); ++index) {
    if (expression[index].kind == Term::Kind::Constant) continue;
    if (expression[index].kind != Term::Kind::Operation || !continues(index, previous)) break;
    chain.push_back(previous = index);
    if (uses[index] > 1) break;
  }
  return chain;
}

/// A long chain repeats its operators. As a loop over a list of them, its program has each once.
bool suitsLoop(const Expression& expression, const Chain& chain, float lengthWorth) {
  constexpr int shortest = 16;  // Below this, no driver's time to link is noticed.
  std::set<Operator> operators;
  float saved = 0;
  for (const int index : chain) {
    if (!operators.insert(expression[index].op).second) {
      saved += instructionsOf(expression[index].op);
    }
  }
  const auto added = static_cast<float>(chain.size() * (6 + operators.size()));
  return std::ssize(chain) >= shortest && saved * lengthWorth > added;
}

/// Each step is a vector of the uniforms: an operator, and the bits of its constants.
std::string loopOver(Writer& out, const Expression& expression, const Chain& chain) {
  const std::string count = out.uniform(static_cast<int>(chain.size()));
  const int first = out.nextVector();
  std::set<Operator> operators;
  for (const int index : chain) {
    const Term& term = expression[index];
    operators.insert(term.op);
    out.uniform(static_cast<int>(term.op));
    for (int i = 1; i < infoOf(term.op).arity; ++i) {
      out.constant(expression[term.arguments[i]].source, DType::Float32);
    }
    out.nextVector();
  }
  const std::string value = text("v", chain.back());
  std::string code = text("vec4 ", value, " = v", expression[chain[0]].arguments[0],
                          "; LOOP(link, 0) { ivec4 listed = u[", first, " + link]; ");
  for (const Operator op : operators) {
    append(code, "if (listed.x == ", static_cast<int>(op), ") ", value, " = op", infoOf(op).name,
           "(", value);
    for (int i = 1; i < infoOf(op).arity; ++i) {
      append(code, ", vec4(intBitsToFloat(listed[", i, "]))");
    }
    code += "); else ";
  }
  return text(code, "break; UNTIL(link, ", count, "); } ");
}

/// Gives the GLSL for a load, and whether that is the same in every row.
std::pair<std::string, bool> writeLoad(Writer& out, const Term& term, const std::string& accessor,
                                       const Site& site) {
  const bool hasManyRows = term.load.view.size() > site.rowLength;
  if (site.tile > 1 && hasManyRows && readsAsStored(term.load, site.rowLength)) {
    const Operand rows{accessor.c_str(), {}, Access::Rows, site.rowLength, site.tile};
    writeRowAccessors(out, rows, term.load, term.dtype, false);
    return {text(accessor, "At(firstRow, i, column)"), false};
  }
  const bool isSame = writeTexelAccessor(out, accessor, term.load, term.dtype, site.rowLength);
  return {text(accessor, isSame ? "(0, column)" : "(row, column)"), isSame};
}

}  // namespace

Statements writeExpression(Writer& out, const Expression& expression, const Site& site) {
  const int size = static_cast<int>(expression.size());
  std::vector<int> uses(size);
  for (const Term& term : expression) {
    const int arity = term.kind == Term::Kind::Operation ? infoOf(term.op).arity : 0;
    for (int i = 0; i < arity; ++i) ++uses[term.arguments[i]];
  }
  Statements statements{.once = {}, .perRow = {}, .value = text("v", size - 1)};
  // Constants are written where they are used, since a loop has its own.
  std::vector<std::string> names(size);
  const auto nameOf = [&](int index) -> const std::string& {
    const Term& term = expression[index];
    if (names[index].empty()) {
      names[index] = text(texelType(term.dtype), "(", out.constant(term.source, term.dtype), ")");
    }
    return names[index];
  };
  std::vector<bool> isSameInRows(size, true);
  for (int index = 0; index < size; ++index) {
    const Term& term = expression[index];
    std::string value;
    bool isSame = term.kind != Term::Kind::StageResult;
    if (term.kind == Term::Kind::Constant) continue;
    if (term.kind == Term::Kind::StageResult) {
      value = site.stageResult;
    } else if (term.kind == Term::Kind::PartTexel) {
      value = text("result", term.source);
    } else if (term.kind == Term::Kind::PartElement) {
      value = text("result", term.source, ".xxxx");
    } else if (term.kind == Term::Kind::Load) {
      std::tie(value, isSame) = writeLoad(out, term, text(site.name, "Load", index), site);
    } else if (const Chain chain = chainFrom(expression, index, uses);
               expression[term.arguments[0]].kind != Term::Kind::Constant &&
               suitsLoop(expression, chain, site.lengthWorth)) {
      statements.perRow += loopOver(out, expression, chain);
      index = chain.back();
      names[index] = text("v", index);
      isSameInRows[index] = false;
      continue;
    } else {
      append(value, "op", infoOf(term.op).name);
      for (int i = 0; i < infoOf(term.op).arity; ++i) {
        append(value, i == 0 ? "(" : ", ", nameOf(term.arguments[i]));
        isSame = isSame && isSameInRows[term.arguments[i]];
      }
      value += ')';
    }
    names[index] = text("v", index);
    append(isSame ? statements.once : statements.perRow, texelType(term.dtype), " ", names[index],
           " = ", value, "; ");
    isSameInRows[index] = isSame;
  }
  statements.value = nameOf(size - 1);
  return statements;
}

}  // namespace texel::shader
