#include "ir/program.h"

#include <algorithm>

#include "shader/accessors.h"

namespace texel::plan {
namespace {

using shader::Part;
using shader::Term;

void addTerms(std::vector<const Term*>& terms, const Part& part) {
  const auto addAll = [&](const shader::Expression& expression) {
    for (const Term& term : expression) {
      term.load.inlined ? addTerms(terms, *term.load.inlined) : terms.push_back(&term);
    }
  };
  for (const shader::Expression& operand : part.operands) addAll(operand);
  addAll(part.epilogue);
}

std::optional<Rows> rowsNeeded(const Part& part, Rows own, int value) {
  std::optional<Rows> needed;
  forEachLoad(part, [&](const Term& term, const shader::Operand* operand) {
    const shader::Load& load = term.load;
    if (needed || (!load.inlined && load.value != value)) return;
    if (const auto reach = reachOf(part, load, operand)) {
      needed = load.inlined ? rowsNeeded(*load.inlined, reach->from(own), value) : reach->from(own);
    }
  });
  return needed;
}

}  // namespace

shader::Cost Program::costOf(const Pass& pass) const {
  const int firstRow = std::max(pass.rows.first, values[pass.outputs[0]].keptRows);
  return shader::costOf(*pass.body, pass.rows.end - firstRow, options().profile);
}

std::vector<Lifetime> lifetimesIn(const Program& program) {
  std::vector<Lifetime> lifetimes(program.values.size());
  for (int number = 0; const Pass& pass : program.passes) {
    for (const int value : valuesReadBy(*pass.body)) lifetimes[value].lastRead = number;
    for (const int value : pass.outputs) {
      if (lifetimes[value].firstWrite == none) lifetimes[value].firstWrite = number;
      lifetimes[value].lastWrite = number;
    }
    ++number;
  }
  return lifetimes;
}

std::vector<const Term*> termsOf(const shader::Pass& pass) {
  std::vector<const Term*> terms;
  for (const Part& part : pass.parts) addTerms(terms, part);
  return terms;
}

std::vector<int> valuesReadBy(const shader::Pass& pass) {
  std::vector<int> values;
  for (const Term* term : termsOf(pass)) {
    if (term->kind == Term::Kind::Load) values.push_back(term->load.value);
  }
  return values;
}

bool overlap(const std::vector<int>& values, const std::vector<int>& others) {
  return std::ranges::find_first_of(values, others) != values.end();
}

std::optional<shader::Reach> reachOf(const Part& part, const shader::Load& load,
                                     const shader::Operand* operand) {
  if (!readsAsStored(load, operand ? operand->rowLength : part.rowLength)) return std::nullopt;
  return operand ? operand->reach : shader::Reach{};
}

std::optional<Rows> rowsNeeded(const Pass& pass, int value) {
  const shader::Pass& body = *pass.body;
  if (body.written().size() > 1 || std::ranges::count(valuesReadBy(body), value) != 1) return {};
  return rowsNeeded(body.parts.back(), pass.rows, value);
}

bool repeatsAlongRows(const shader::Load& load, int rowLength) {
  const View alongEachRow{{{load.layout.size, 1}, {rowLength, 0}}};
  return load.layout.rowLength == 1 && load.view == alongEachRow.simplified();
}

bool fitsOneProgram(const shader::Pass& pass) {
  return std::ssize(termsOf(pass)) <= maxMergedTerms &&
         std::ssize(valuesReadBy(pass)) <= maxSamplers &&
         shader::workOf(pass).length <= shader::longestProgram;
}

}  // namespace texel::plan
