#include "plan/known_plan.h"

#include <algorithm>

#include "plan/strips.h"

namespace texel::plan {

KnownPlan::KnownPlan(Plan plan, const Options& options)
    : Plan(std::move(plan)),
      limits_(options.limits),
      cuts_(options.fuses),
      demands_(decisions.size()),
      isKept_(decisions.size()) {
  for (const Slot& slot : slots) {
    if (slot.isKept || slot.grows) {
      isKept_[slot.node] = true;
    } else if (slot.kind == Slot::Kind::Result) {
      demands_[slot.node] = std::make_shared<Demand>();
    }
  }
}

void KnownPlan::watch(const Subgraph& subgraph) const {
  for (int node = 0; node < subgraph.size(); ++node) {
    const std::shared_ptr<Demand>& demand = demands_[node];
    if (!demand) continue;
    const bool areAllGone = demand.use_count() == 1;
    if (*demand == Demand::Watched && areAllGone) *demand = Demand::Unwanted;
    if (*demand == Demand::Unknown) *demand = Demand::Watched;
    subgraph[node].demand = demand;
  }
}

std::vector<KnownPlan::Fate> KnownPlan::fatesIn(const Subgraph& subgraph) const {
  std::vector<Fate> fates(subgraph.size());
  std::vector<bool> isInRecipe(subgraph.size());
  for (int node = subgraph.size() - 1; node >= 0; --node) {
    if (isKept_[node]) continue;
    const bool livesOn = subgraph[node].handles > 0 || isInRecipe[node];
    if (demands_[node]) {
      const bool isUnwanted = *demands_[node] == Demand::Unwanted;
      fates[node] = !livesOn ? Fate::Ends : isUnwanted ? Fate::Dropped : Fate::Stays;
    }
    if (!livesOn || (demands_[node] && fates[node] == Fate::Stays)) continue;
    for (const int input : subgraph.inputs(node)) isInRecipe[input] = true;
  }
  return fates;
}

const Plan& KnownPlan::leanFor(const Subgraph& subgraph) const {
  std::vector<Fate> fates = fatesIn(subgraph);
  if (fates != fates_) {
    std::vector<bool> passing;
    for (const Slot& slot : slots) {
      passing.push_back(cuts_ &&
                        (slot.kind == Slot::Kind::Scratch ||
                         (slot.kind == Slot::Kind::Result && fates[slot.node] != Fate::Stays)));
    }
    lean_ = cutIntoStrips(*this, passing, limits_);
    for (std::size_t i = 0; i < slots.size(); ++i) {
      if (slots[i].kind != Slot::Kind::Result || fates[slots[i].node] != Fate::Dropped) continue;
      if (!lean_) lean_ = *this;
      lean_->slots[i].kind = Slot::Kind::Scratch;
    }
    fates_ = std::move(fates);
  }
  return lean_ ? *lean_ : static_cast<const Plan&>(*this);
}

}  // namespace texel::plan
