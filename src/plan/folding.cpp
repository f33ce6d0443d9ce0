#include "plan/folding.h"

#include <algorithm>

#include "core/text.h"

namespace texel::plan {
namespace {

using shader::Pass;
using shader::Term;

/// Drivers cut a fragment's loops short after some 65,000 turns in all.
constexpr float mostFetches = 8192;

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

class Folding {
 public:
  Folding(std::vector<Draft> drafts, const std::vector<bool>& kept, const Profile& profile)
      : drafts_(std::move(drafts)), profile_(profile), readers_(drafts_.size(), none) {
    constexpr int several = -2;
    std::vector<int> readerOfSlot(kept.size(), none);
    for (int index = 0; const Draft& draft : drafts_) {
      for (const int slot : slotsReadBy(draft.pass)) {
        int& reader = readerOfSlot[slot];
        reader = reader == none || reader == index ? index : several;
      }
      structures_.push_back(structureOf(draft.pass));
      ++index;
    }
    for (std::size_t index = 0; index < drafts_.size(); ++index) {
      const auto& [pass, outputs, nodes, ranking] = drafts_[index];
      const shader::Stage* stage = pass.parts[0].stage;
      const bool isFoldable =
          pass.parts.size() == 1 && !pass.surround && (!stage || stage->isFoldable);
      if (isFoldable && !kept[outputs[0]]) {
        readers_[index] = std::max(readerOfSlot[outputs[0]], none);
      }
    }
  }

  std::vector<Draft> run() && {
    std::vector<Draft> left;
    for (int index = 0; index < std::ssize(drafts_); ++index) {
      if (readers_[index] == none || !tryToFold(index)) left.push_back(std::move(drafts_[index]));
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

  bool tryToFold(int index) {
    const Draft& draft = drafts_[index];
    Draft& reader = drafts_[readers_[index]];
    const auto part = std::make_shared<const shader::Part>(draft.pass.parts[0]);
    Pass folded = reader.pass;
    bool isScheduled = false;
    for (shader::Part& each : folded.parts) {
      forEachLoad(each, [&](Term& term, const shader::Operand* operand) {
        if (term.load.slot != draft.outputs[0]) return;
        term.load.folded = part;
        isScheduled = isScheduled || (operand && operand->isFolded);
      });
      const shader::Work work = shader::workOf(each);
      if (work.fetches > mostFetches || work.registers > profile_.mostRegisters) return false;
    }
    if (!fitsOneProgram(folded) || !(isScheduled || pays(index, folded))) return false;
    reader.pass = std::move(folded);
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

std::vector<Draft> foldPasses(std::vector<Draft> drafts, const std::vector<bool>& kept,
                              const Profile& profile) {
  return Folding(std::move(drafts), kept, profile).run();
}

}  // namespace texel::plan
