#include "plan/folding.h"

#include <algorithm>

#include "core/text.h"
#include "plan/statistics.h"

namespace texel::plan {
namespace {

using shader::Pass;
using shader::Term;

/// Drivers cut a fragment's loops short after some 65,000 turns in all.
constexpr float mostFetches = 8192;
/// By its profile, any GPU makes this many in a twentieth of the time that a draw takes to start.
constexpr float fewFetches = 16384;

constexpr int several = -2;

/// Takes two readers together, each of which may be `none` or `several`.
int soleReader(int one, int other) {
  if (one == none) return other;
  return other == none || other == one ? one : several;
}

/// Equal for passes that are likely to share a program.
std::string structureOf(const Pass& pass) {
  std::string structure;
  for (const shader::Part& part : pass.parts) {
    if (part.stage) structure += shader::structureOf(*part.stage);
    for (const Term& term : part.epilogue) {
      append(structure, static_cast<int>(term.kind), static_cast<int>(term.op));
    }
  }
  return structure;
}

bool isFoldable(const Pass& pass) {
  const shader::Stage* stage = pass.parts[0].stage;
  return pass.parts.size() == 1 && !pass.surround && (!stage || stage->isFoldable);
}

/// The pass as it is when it computes the draft's texels as it reads them. Sets `isWanted` if one
/// of its stages counts on that.
std::optional<Pass> withFolded(Pass reader, const Draft& draft, bool& isWanted) {
  const auto folded = std::make_shared<const shader::Part>(draft.pass.parts[0]);
  bool keepsRows = reader.statistics.empty() && reader.parts[0].tile() == 1;
  for (shader::Part& part : reader.parts) {
    forEachLoad(part, [&](Term& term, const shader::Operand* operand) {
      if (term.load.slot != draft.outputs[0]) return;
      const auto reach = reachOf(part, term.load, operand);
      keepsRows = keepsRows && reach && reach->isOwnRow();
      term.load.folded = folded;
      isWanted = isWanted || (operand && operand->isFolded);
    });
  }
  if (draft.pass.statistics.empty()) return reader;
  reader.statistics = draft.pass.statistics;
  return keepsRows ? std::optional(std::move(reader)) : std::nullopt;
}

class Folding {
 public:
  Folding(std::vector<Draft> drafts, const std::vector<Slot>& slots, const Profile& profile)
      : drafts_(std::move(drafts)), profile_(profile), readers_(drafts_.size(), none) {
    std::vector<int> readerOfSlot(slots.size(), none);
    for (int index = 0; const Draft& draft : drafts_) {
      for (const int slot : slotsReadBy(draft.pass)) {
        readerOfSlot[slot] = soleReader(readerOfSlot[slot], index);
      }
      structures_.push_back(structureOf(draft.pass));
      ++index;
    }
    for (std::size_t index = 0; index < drafts_.size(); ++index) {
      const Draft& draft = drafts_[index];
      if (!isFoldable(draft.pass) && !givesStatistics(draft)) continue;
      int reader = none;
      for (const int slot : draft.outputs) {
        reader = soleReader(reader, slots[slot].isKept ? several : readerOfSlot[slot]);
      }
      readers_[index] = std::max(reader, none);
    }
  }

  std::vector<Draft> run(Decisions& decisions, bool areTaken) && {
    std::vector<Draft> left;
    std::vector<int> passes(decisions.size());
    for (int index = 0; index < std::ssize(drafts_); ++index) {
      // A copy between layouts has no node, and is weighed each time.
      const int node = drafts_[index].nodes.empty() ? none : drafts_[index].nodes.back();
      const unsigned bit = node == none ? 0 : 1U << (passes[node]++ % 32);
      const bool hasPrecedent = areTaken && node != none;
      const bool mayFold =
          readers_[index] != none && (!hasPrecedent || (decisions[node].folds & bit) != 0);
      if (!mayFold || !tryToFold(index, hasPrecedent)) {
        left.push_back(std::move(drafts_[index]));
      } else if (node != none) {
        decisions[node].folds |= bit;
      }
    }
    return left;
  }

 private:
  /// The time of a pass, with its share of a link that `alike` passes have in common.
  [[nodiscard]] float timeOf(const Pass& pass, std::ptrdiff_t alike) const {
    const shader::Cost cost = shader::costOf(pass, profile_);
    return cost.microseconds + cost.linkShare() / static_cast<float>(alike);
  }

  [[nodiscard]] bool pays(int index, const Pass& folded) const {
    const int reader = readers_[index];
    int pairs = 0;
    for (std::size_t other = 0; other < drafts_.size(); ++other) {
      pairs +=
          static_cast<int>(readers_[other] != none && structures_[other] == structures_[index] &&
                           structures_[readers_[other]] == structures_[reader]);
    }
    const auto apart = [&](int one) {
      return timeOf(drafts_[one].pass, std::ranges::count(structures_, structures_[one]));
    };
    return timeOf(folded, pairs) < apart(index) + apart(reader);
  }

  /// With a precedent, the program is known to be good, and only its loops have become longer.
  bool tryToFold(int index, bool hasPrecedent) {
    const Draft& draft = drafts_[index];
    Draft& reader = drafts_[readers_[index]];
    bool isWanted = hasPrecedent;
    std::optional<Pass> folded;
    if (givesStatistics(draft)) folded = withStatistics(reader.pass, draft);
    if (!folded && isFoldable(draft.pass)) folded = withFolded(reader.pass, draft, isWanted);
    if (!folded || !fitsOneProgram(*folded)) return false;
    const shader::Work work = shader::workOf(*folded);
    const float repeated = work.fetches * static_cast<float>(folded->output.positions());
    isWanted = isWanted || (givesStatistics(draft) && repeated <= fewFetches);
    const bool spills = work.registers > profile_.mostRegisters && !hasPrecedent;
    if (work.fetches > mostFetches || spills || !(isWanted || pays(index, *folded))) return false;
    reader.pass = std::move(*folded);
    reader.nodes.insert(reader.nodes.begin(), draft.nodes.begin(), draft.nodes.end());
    if (!reader.ranking) reader.ranking = draft.ranking;
    return true;
  }

  std::vector<Draft> drafts_;
  const Profile& profile_;
  std::vector<int> readers_;  ///< For each draft, the one into which it could be folded.
  std::vector<std::string> structures_;
};

}  // namespace

std::vector<Draft> foldPasses(std::vector<Draft> drafts, Plan& plan, const Profile& profile,
                              bool areTaken) {
  return Folding(std::move(drafts), plan.slots, profile).run(plan.decisions, areTaken);
}

}  // namespace texel::plan
