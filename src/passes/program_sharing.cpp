#include "passes/program_sharing.h"

#include <algorithm>
#include <map>

namespace texel::plan {
namespace {

/// Well above the rounding of the sums, so that no two moves undo each other for ever.
constexpr double leastGain = 0.01;

class Search {
 public:
  Search(std::span<const std::vector<Offer>> offers, std::span<const float> links)
      : offers_(offers), links_(links), moves_(links.size()), users_(links.size()) {
    for (int layer = 0; layer < std::ssize(offers); ++layer) {
      const std::vector<Offer>& own = offers[layer];
      for (int place = 0; place < std::ssize(own); ++place) addMove({layer, place});
      chosen_.push_back(
          static_cast<int>(std::ranges::min_element(own, {}, &Offer::microseconds) - own.begin()));
      ++users_[chosenBy(layer).program];
    }
  }

  std::vector<int> run() && {
    for (bool hasGained = true; hasGained;) {
      hasGained = false;
      for (int program = 0; program < std::ssize(links_); ++program) hasGained |= moveTo(program);
    }
    return std::move(chosen_);
  }

 private:
  struct Move {
    int layer;
    int place;
  };

  /// The layers of one program that could move to another.
  struct Group {
    int layers = 0;
    double gainOfAll = 0;
    double gainOfFaster = 0;  ///< Of only those that are faster there.
    bool leaves = false;      ///< They all move, and its link is saved.
  };

  [[nodiscard]] const Offer& offerOf(Move move) const { return offers_[move.layer][move.place]; }
  [[nodiscard]] const Offer& chosenBy(int layer) const { return offerOf({layer, chosen_[layer]}); }
  [[nodiscard]] double gainOf(Move move) const {
    return double{chosenBy(move.layer).microseconds} - offerOf(move).microseconds;
  }

  /// Keeps the fastest that a layer has for each program.
  void addMove(Move move) {
    std::vector<Move>& moves = moves_[offerOf(move).program];
    if (moves.empty() || moves.back().layer != move.layer) return moves.push_back(move);
    if (offerOf(move).microseconds < offerOf(moves.back()).microseconds) moves.back() = move;
  }

  bool moveTo(int program) {
    std::map<int, Group> groups;
    for (const Move move : moves_[program]) {
      if (chosenBy(move.layer).program == program) continue;
      Group& group = groups[chosenBy(move.layer).program];
      ++group.layers;
      group.gainOfAll += gainOf(move);
      group.gainOfFaster += std::max(gainOf(move), 0.0);
    }
    double gain = users_[program] > 0 ? 0 : -links_[program];
    for (auto& [other, group] : groups) {
      const double gainOfLeaving = group.gainOfAll + links_[other];
      group.leaves = group.layers == users_[other] && gainOfLeaving > group.gainOfFaster;
      gain += group.leaves ? gainOfLeaving : group.gainOfFaster;
    }
    if (gain < leastGain) return false;
    for (const Move move : moves_[program]) {
      const int other = chosenBy(move.layer).program;
      if (!groups[other].leaves && gainOf(move) <= 0) continue;
      --users_[other];
      ++users_[program];
      chosen_[move.layer] = move.place;
    }
    return true;
  }

  std::span<const std::vector<Offer>> offers_;
  std::span<const float> links_;
  std::vector<std::vector<Move>> moves_;  ///< To each program.
  std::vector<int> users_;                ///< How many layers have chosen each program.
  std::vector<int> chosen_;
};

}  // namespace

std::vector<int> chooseSharing(std::span<const std::vector<Offer>> offers,
                               std::span<const float> links) {
  return Search(offers, links).run();
}

}  // namespace texel::plan
