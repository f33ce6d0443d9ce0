#include "plan/fusion.h"

#include <algorithm>

namespace texel::plan {
namespace {

using shader::Access;

/// With a stage's eight operands, this keeps a pass within the 16 samplers that every device has.
constexpr int maxLoads = 8;
/// An operation counts as three, or as one if it is a link of a chain, which can become a loop.
constexpr int maxOperations = 144;
/// What an anchor counts as among operations; sums of costs are held to it.
constexpr int anchorCost = 1000;

/// Grows expressions from users towards inputs.
class Fusion {
 public:
  Fusion(const Subgraph& subgraph, const std::vector<Choice>& choices, const Options& options)
      : graph_(subgraph),
        choices_(choices),
        options_(options),
        roles_(subgraph.size()),
        uses_(subgraph.size()) {}

  std::vector<Role> run(const std::vector<bool>& stored) && {
    for (int node = 0; node < graph_.size(); ++node) measure(node);
    for (int node = graph_.size() - 1; node >= 0; --node) {
      if (!graph_.isReady(node)) place(node, stored[node]);
    }
    return std::move(roles_);
  }

 private:
  /// An expression that is growing: an epilogue, or an operand that is computed as it is read.
  struct Site {
    bool isEpilogue;
    bool takesAnchor = isEpilogue;
    int loads = 0;
    int operations = 0;
  };

  struct Uses {
    std::vector<int> sites;
    bool isViewed = false;
    bool isOperand = false;  ///< Something needs it as a texture, which a view need not be.
    /// What working the node into one more pass would repeat.
    int operations = 0;
    int fullLoads = 1;
  };

  /// Whether repeating a node costs less than storing it and reading it back.
  [[nodiscard]] bool isCheap(int node) const {
    return graph_[node].as<Elementwise>() && uses_[node].operations <= 3 &&
           uses_[node].fullLoads <= 1;
  }

  void measure(int index) {
    const Node& node = graph_[index];
    Uses& uses = uses_[index];
    if (graph_.isReady(index) || node.as<View>()) {
      const int source = graph_.isReady(index) ? node.size : node.inputs[0]->size;
      uses.fullLoads = static_cast<int>(source >= node.size && node.size > 1);
      return;
    }
    uses.operations = node.as<Elementwise>() ? 1 : anchorCost;
    uses.fullLoads = 0;
    for (const int input : graph_.inputs(index)) {
      const bool isStored =
          uses_[input].operations > 0 && graph_.uses(input) > 1 && !isCheap(input);
      uses.operations =
          std::min(uses.operations + (isStored ? 0 : uses_[input].operations), anchorCost);
      uses.fullLoads =
          std::min(uses.fullLoads + (isStored ? 1 : uses_[input].fullLoads), anchorCost);
    }
  }

  [[nodiscard]] bool isNewLoad(int node, int site) const {
    const std::vector<int>& sites = uses_[node].sites;
    return !graph_[node].isHostScalar() && std::ranges::find(sites, site) == sites.end();
  }

  void addLoad(int node, int site) {
    if (!isNewLoad(node, site)) return;
    uses_[node].sites.push_back(site);
    ++sites_[site].loads;
  }

  int addSite(bool isEpilogue) {
    sites_.push_back({isEpilogue});
    return static_cast<int>(sites_.size()) - 1;
  }

  [[nodiscard]] bool fitsItsUsers(int index) const {
    const Uses& uses = uses_[index];
    if (uses.isViewed) return false;
    if (graph_[index].as<View>()) return true;
    if (uses.isOperand || (uses.sites.size() > 1 && !isCheap(index))) return false;
    return std::ranges::all_of(uses.sites, [&](int site) {
      // What follows an anchor stays with it, where it is free and shares a program with its like.
      if (uses.operations >= anchorCost && !sites_[site].isEpilogue) return false;
      if (!graph_[index].as<Elementwise>()) return sites_[site].takesAnchor;
      const auto added = std::ranges::count_if(graph_.inputs(index),
                                               [&](int input) { return isNewLoad(input, site); });
      return sites_[site].loads - 1 + added <= maxLoads && sites_[site].operations < maxOperations;
    });
  }

  void place(int index, bool isStored) {
    const Node& node = graph_[index];
    Role& role = roles_[index];
    const bool grows = node.as<Concat>() && node.as<Concat>()->grows;
    role.isRoot = isStored || grows || !options_.fuses || !fitsItsUsers(index);
    if (node.as<View>()) {
      uses_[graph_.inputs(index)[0]].isViewed = true;
      return;
    }
    if (role.isRoot) {
      uses_[index].sites.clear();
      addLoad(index, addSite(true));
    }
    const shader::Stages& stages = choices_[index].stages;
    if (stages.empty()) keepOneAnchor(index);
    const auto isScalar = [&](int input) { return graph_[input].isHostScalar(); };
    const bool isLink = stages.empty() && node.dtype == DType::Float32 &&
                        std::ranges::all_of(graph_.inputs(index).subspan(1), isScalar);
    for (const int site : uses_[index].sites) {
      --sites_[site].loads;
      sites_[site].operations += isLink ? 1 : 3;
      if (stages.empty()) {
        for (const int input : graph_.inputs(index)) addLoad(input, site);
      } else {
        sites_[site].takesAnchor = false;
      }
    }
    for (const shader::Stage& stage : stages) placeOperands(index, stage);
  }

  /// Of the inputs that each lead to an anchor, all but the last end passes of their own. Each
  /// anchor then has its usual epilogue, where a sum of many would make a new program for every
  /// length.
  void keepOneAnchor(int index) {
    const auto leadsToAnchor = [&](int input) {
      return uses_[input].operations >= anchorCost && graph_.uses(input) == 1;
    };
    int last = -1;
    for (const int input : graph_.inputs(index)) {
      last = leadsToAnchor(input) ? std::max(last, input) : last;
    }
    for (const int input : graph_.inputs(index)) {
      if (input != last && leadsToAnchor(input)) uses_[input].isOperand = true;
    }
  }

  void placeOperands(int index, const shader::Stage& stage) {
    for (const shader::Operand& operand : stage.operands) {
      if (operand.origin.isStage) continue;
      const int input = graph_.inputs(index)[operand.origin.index];
      if (operand.access == Access::FusedTexels) {
        const int site = addSite(false);
        sites_[site].loads = static_cast<int>(stage.operands.size()) - 1;
        addLoad(input, site);
      } else {
        uses_[input].isOperand = true;
      }
      if (operand.isByRows()) {
        roles_[input].wantedRowLength = operand.rowLength;
      }
    }
  }

  const Subgraph& graph_;
  const std::vector<Choice>& choices_;
  const Options& options_;
  std::vector<Role> roles_;
  std::vector<Uses> uses_;
  std::vector<Site> sites_;
};

}  // namespace

std::vector<Role> assignRoles(const Subgraph& subgraph, const std::vector<bool>& stored,
                              const std::vector<Choice>& choices, const Options& options) {
  return Fusion(subgraph, choices, options).run(stored);
}

}  // namespace texel::plan
