#include "plan/siblings.h"

#include <algorithm>

namespace texel::plan {
namespace {

using shader::Part;
using shader::Sharing;
using shader::Term;

/// More parts would make programs that few passes share.
constexpr int maxParts = 4;
/// Computing a value much earlier than it is needed would keep its texture for longer.
constexpr int furthestMove = 8;

bool suitEachOther(const Draft& a, const Draft& b) {
  if (a.sharing() != b.sharing() || a.pass.output != b.pass.output ||
      a.pass.keptRows != b.pass.keptRows || a.pass.surround || b.pass.surround) {
    return false;
  }
  return a.sharing() == Sharing::ByRows ||
         structureOf(*a.pass.parts[0].stage) == structureOf(*b.pass.parts[0].stage);
}

/// Whether a load from the pass's own output gives each fragment only what that fragment wrote.
bool staysInFragment(const shader::Load& load, const shader::Operand* operand) {
  return operand ? repeatsAlongRows(load, operand->rowLength) : load.view.isPrefix();
}

bool tryToJoin(Draft& earlier, const Draft& later, int targets) {
  if (!suitEachOther(earlier, later) ||
      std::ssize(earlier.outputs) >= std::min(targets, maxParts)) {
    return false;
  }
  Part part = later.pass.parts[0];
  // Keys and values grow side by side.
  bool isRelated =
      later.pass.keptRows > 0 || overlap(slotsReadBy(earlier.pass), slotsReadBy(later.pass));
  bool isPossible = true;
  forEachLoad(part, [&](Term& term, const shader::Operand* operand) {
    const auto sibling = std::ranges::find(earlier.outputs, term.load.slot);
    if (sibling == earlier.outputs.end()) return;
    isRelated = true;
    isPossible =
        isPossible && later.sharing() == Sharing::ByRows && staysInFragment(term.load, operand);
    term = {operand ? Term::Kind::SiblingElement : Term::Kind::SiblingTexel, term.dtype,
            static_cast<int>(sibling - earlier.outputs.begin())};
  });
  if (!isRelated || !isPossible) return false;
  earlier.pass.parts.push_back(std::move(part));
  if (!fitsOneProgram(earlier.pass)) {
    earlier.pass.parts.pop_back();
    return false;
  }
  earlier.outputs.push_back(later.outputs[0]);
  earlier.nodes.insert(earlier.nodes.end(), later.nodes.begin(), later.nodes.end());
  return true;
}

/// Looks back as far as the last pass whose result `draft` needs.
bool joinAnEarlierOne(std::vector<Draft>& earlier, const Draft& draft, int targets) {
  if (draft.sharing() == Sharing::None) return false;
  const std::vector<int> needed = slotsReadBy(draft.pass);
  for (int back = 1; back <= furthestMove && back <= std::ssize(earlier); ++back) {
    Draft& other = earlier[earlier.size() - back];
    if (tryToJoin(other, draft, targets)) return true;
    if (overlap(other.outputs, needed)) break;
  }
  return false;
}

}  // namespace

std::vector<Draft> joinSiblings(std::vector<Draft> drafts, int targets) {
  std::vector<Draft> joined;
  for (Draft& draft : drafts) {
    if (!joinAnEarlierOne(joined, draft, targets)) joined.push_back(std::move(draft));
  }
  return joined;
}

}  // namespace texel::plan
