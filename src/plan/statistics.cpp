#include "plan/statistics.h"

#include <algorithm>

namespace texel::plan {

using shader::Part;
using shader::Term;

bool givesStatistics(const Draft& draft) {
  return draft.pass.output.rowLength == 1 && draft.sharing() == shader::Sharing::ByRows &&
         std::ranges::any_of(draft.pass.parts, &Part::stage) && draft.pass.statistics.empty();
}

std::optional<shader::Pass> withStatistics(shader::Pass reader, const Draft& draft) {
  if (!reader.statistics.empty() || reader.parts[0].tile() > 1) return std::nullopt;
  for (Part& part : reader.parts) {
    forEachLoad(part, [&](Term& term, const shader::Operand* operand) {
      const auto output = std::ranges::find(draft.outputs, term.load.slot);
      if (output == draft.outputs.end() || operand ||
          !repeatsAlongRows(term.load, part.rowLength)) {
        return;
      }
      term = {Term::Kind::Statistic, term.dtype, static_cast<int>(output - draft.outputs.begin())};
    });
  }
  if (overlap(slotsReadBy(reader), draft.outputs)) return std::nullopt;
  reader.statistics = draft.pass.parts;
  for (Part& part : reader.statistics) {
    const auto rename = [](shader::Expression& expression) {
      for (Term& term : expression) {
        if (term.kind == Term::Kind::SiblingTexel || term.kind == Term::Kind::SiblingElement) {
          term.kind = Term::Kind::Statistic;
        }
      }
    };
    std::ranges::for_each(part.operands, rename);
    rename(part.epilogue);
  }
  return reader;
}

}  // namespace texel::plan
