#include "plan/draft.h"

#include <algorithm>

#include "shader/accessors.h"

namespace texel::plan {
namespace {

using Terms = std::vector<const shader::Term*>;

/// Adds each term of a part, and of all that is folded into it.
void addTerms(Terms& terms, const shader::Part& part) {
  const auto addAll = [&](const shader::Expression& expression) {
    for (const shader::Term& term : expression) {
      term.load.folded ? addTerms(terms, *term.load.folded) : terms.push_back(&term);
    }
  };
  for (const shader::Expression& operand : part.operands) addAll(operand);
  addAll(part.epilogue);
}

Terms termsOf(const shader::Pass& pass) {
  Terms terms;
  for (const shader::Part& part : pass.statistics) addTerms(terms, part);
  for (const shader::Part& part : pass.parts) addTerms(terms, part);
  return terms;
}

}  // namespace

std::vector<int> slotsReadBy(const shader::Pass& pass) {
  std::vector<int> slots;
  for (const shader::Term* term : termsOf(pass)) {
    if (term->kind == shader::Term::Kind::Load) slots.push_back(term->load.slot);
  }
  return slots;
}

std::optional<shader::Reach> reachOf(const shader::Part& part, const shader::Load& load,
                                     const shader::Operand* operand) {
  if (!readsAsStored(load, operand ? operand->rowLength : part.rowLength)) return std::nullopt;
  return operand ? operand->reach : shader::Reach{};
}

bool overlap(const std::vector<int>& slots, const std::vector<int>& others) {
  return std::ranges::find_first_of(slots, others) != slots.end();
}

bool repeatsAlongRows(const shader::Load& load, int rowLength) {
  const View alongEachRow{{{load.layout.size, 1}, {rowLength, 0}}};
  return load.layout.rowLength == 1 && load.view == alongEachRow.simplified();
}

bool fitsOneProgram(const shader::Pass& pass) {
  constexpr int samplers = 16;
  // Of the 224 vectors of uniforms, a term takes at most one, and a load a few.
  constexpr int mostTerms = 128;
  return std::ssize(termsOf(pass)) <= mostTerms && std::ssize(slotsReadBy(pass)) <= samplers;
}

}  // namespace texel::plan
