#include "plan/draft.h"

namespace texel::plan {
namespace {

/// Calls `visit` for each term of a part, and of all that is folded into it.
void forEachTerm(const shader::Part& part, const auto& visit) {
  const auto visitAll = [&](const shader::Expression& expression) {
    for (const shader::Term& term : expression) {
      term.load.folded ? forEachTerm(*term.load.folded, visit) : visit(term);
    }
  };
  for (const shader::Expression& operand : part.operands) visitAll(operand);
  visitAll(part.epilogue);
}

}  // namespace

std::vector<int> slotsReadBy(const shader::Pass& pass) {
  std::vector<int> slots;
  for (const shader::Part& part : pass.parts) {
    forEachTerm(part, [&](const shader::Term& term) {
      if (term.kind == shader::Term::Kind::Load) slots.push_back(term.load.slot);
    });
  }
  return slots;
}

bool fitsOneProgram(const shader::Pass& pass) {
  constexpr int samplers = 16;
  // Of the 224 vectors of uniforms, a term takes at most one, and a load a few.
  constexpr int mostTerms = 128;
  int terms = 0;
  for (const shader::Part& part : pass.parts) {
    forEachTerm(part, [&](const shader::Term&) { ++terms; });
  }
  return terms <= mostTerms && std::ssize(slotsReadBy(pass)) <= samplers;
}

}  // namespace texel::plan
