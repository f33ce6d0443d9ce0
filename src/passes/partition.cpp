#include "passes/partition.h"

#include <algorithm>

namespace texel::plan {
namespace {

using shader::Access;

/// With a stage's eight operands, this keeps a pass within the 16 samplers that every device has.
constexpr int maxLoads = 8;
/// However short they are, their constants have to fit every device's uniforms.
constexpr int maxOperations = 48;
/// What an anchor counts as among operations; sums of costs are held to it.
constexpr int anchorCost = 1000;

/// Grows expressions from users towards inputs.
class Fusion {
 public:
  Fusion(const Problem& problem, std::span<const Treatment> treatments)
      : problem_(problem),
        treatments_(treatments),
        uses_(problem.size()),
        lengths_(problem.size()) {}

  std::vector<bool> run() && {
    std::vector<bool> isRoot(problem_.size());
    for (int node = 0; node < problem_.size(); ++node) measure(node);
    for (int node = problem_.size() - 1; node >= 0; --node) {
      isRoot[node] = !problem_[node].isInput() && place(node);
    }
    return isRoot;
  }

 private:
  /// An expression that is growing: an epilogue, or an operand that is computed as it is read.
  struct Site {
    bool isEpilogue;
    int program;       ///< Its place in `lengths_`.
    float copies = 1;  ///< How often that program has it.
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
    return problem_[node].as<Elementwise>() && uses_[node].operations <= 3 &&
           uses_[node].fullLoads <= 1;
  }

  void measure(int index) {
    const Operation& node = problem_[index];
    Uses& uses = uses_[index];
    if (node.isInput() || node.as<View>()) {
      const int source = node.isInput() ? node.size : problem_[problem_.inputs(index)[0]].size;
      uses.fullLoads = static_cast<int>(source >= node.size && node.size > 1);
      return;
    }
    uses.operations = node.as<Elementwise>() ? 1 : anchorCost;
    uses.fullLoads = 0;
    for (const int input : problem_.inputs(index)) {
      const bool isStored =
          uses_[input].operations > 0 && problem_[input].uses > 1 && !isCheap(input);
      uses.operations =
          std::min(uses.operations + (isStored ? 0 : uses_[input].operations), anchorCost);
      uses.fullLoads =
          std::min(uses.fullLoads + (isStored ? 1 : uses_[input].fullLoads), anchorCost);
    }
  }

  [[nodiscard]] bool isNewLoad(int node, int site) const {
    const std::vector<int>& sites = uses_[node].sites;
    return problem_[node].origin != Origin::Scalar && std::ranges::find(sites, site) == sites.end();
  }

  void addLoad(int node, int site) {
    if (!isNewLoad(node, site)) return;
    uses_[node].sites.push_back(site);
    ++sites_[site].loads;
  }

  int addSite(Site site) {
    sites_.push_back(site);
    return static_cast<int>(sites_.size()) - 1;
  }

  /// The length of a site's program, were an operation to join it. The host has no programs.
  [[nodiscard]] float lengthWith(int index, const Site& site) const {
    if (treatments_.empty()) return 0;
    const Operation& node = problem_[index];
    const float length = lengths_[site.program];
    if (const auto* view = node.as<View>()) return length + site.copies * shader::lengthOf(*view);
    if (const auto* elementwise = node.as<Elementwise>()) {
      return length + site.copies * shader::lengthOf(elementwise->op);
    }
    const shader::Stage& stage = treatments_[index].stages.back();
    return length * static_cast<float>(stage.tile) + stage.work.length;
  }

  [[nodiscard]] bool fitsItsUsers(int index) const {
    const Uses& uses = uses_[index];
    if (uses.isViewed) return false;
    const auto isTooLong = [&](int site) {
      return lengthWith(index, sites_[site]) > shader::longestProgram;
    };
    if (std::ranges::any_of(uses.sites, isTooLong)) return false;
    if (problem_[index].as<View>()) return true;
    if (uses.isOperand || (uses.sites.size() > 1 && !isCheap(index))) return false;
    return std::ranges::all_of(uses.sites, [&](int site) {
      // What follows an anchor stays with it, where it is free and shares a program with its like.
      if (uses.operations >= anchorCost && !sites_[site].isEpilogue) return false;
      if (!problem_[index].as<Elementwise>()) return sites_[site].takesAnchor;
      const auto added = std::ranges::count_if(problem_.inputs(index),
                                               [&](int input) { return isNewLoad(input, site); });
      return sites_[site].loads - 1 + added <= maxLoads && sites_[site].operations < maxOperations;
    });
  }

  /// Whether it is a root.
  bool place(int index) {
    const Operation& node = problem_[index];
    const bool isRoot = node.mustBeStored() || node.grows() ||
                        !problem_.options().allows(Optimization::Fusion) || !fitsItsUsers(index);
    if (isRoot) {
      uses_[index].sites.clear();
      addLoad(index, addSite({.isEpilogue = true, .program = index}));
    }
    for (const int site : uses_[index].sites) {
      lengths_[sites_[site].program] = lengthWith(index, sites_[site]);
    }
    if (node.as<View>()) {
      uses_[problem_.inputs(index)[0]].isViewed = true;
      return isRoot;
    }
    node.isAnchor() ? placeOperands(index) : keepOneAnchor(index);
    for (const int site : uses_[index].sites) {
      --sites_[site].loads;
      ++sites_[site].operations;
      if (node.isAnchor()) {
        sites_[site].takesAnchor = false;
      } else {
        for (const int input : problem_.inputs(index)) addLoad(input, site);
      }
    }
    return isRoot;
  }

  /// Of the inputs that each lead to an anchor, all but the last end passes of their own. Each
  /// anchor then has its usual epilogue, where a sum of many would make a new program for every
  /// length.
  void keepOneAnchor(int index) {
    const auto leadsToAnchor = [&](int input) {
      return uses_[input].operations >= anchorCost && problem_[input].uses == 1;
    };
    int last = -1;
    for (const int input : problem_.inputs(index)) {
      last = leadsToAnchor(input) ? std::max(last, input) : last;
    }
    for (const int input : problem_.inputs(index)) {
      if (input != last && leadsToAnchor(input)) uses_[input].isOperand = true;
    }
  }

  void placeOperands(int index) {
    const std::span<const int> inputs = problem_.inputs(index);
    if (treatments_.empty()) {
      for (const int input : inputs) uses_[input].isOperand = true;
      return;
    }
    int program = index;
    for (const int site : uses_[index].sites) {
      sites_[site].copies = static_cast<float>(treatments_[index].stages.back().tile);
      program = sites_[site].program;
    }
    for (const shader::Stage& stage : treatments_[index].stages) {
      for (const shader::Operand& operand : stage.operands) {
        if (operand.origin.isStage) continue;
        if (operand.access == Access::FusedTexels) {
          const int site = addSite({false, program, shader::placesOf(operand, stage)});
          sites_[site].loads = static_cast<int>(stage.operands.size()) - 1;
          addLoad(inputs[operand.origin.index], site);
        } else {
          uses_[inputs[operand.origin.index]].isOperand = true;
        }
      }
    }
  }

  const Problem& problem_;
  std::span<const Treatment> treatments_;
  std::vector<Uses> uses_;
  std::vector<Site> sites_;
  std::vector<float> lengths_;  ///< For each root, of its program so far.
};

}  // namespace

std::vector<bool> findRoots(const Problem& problem, std::span<const Treatment> treatments) {
  return Fusion(problem, treatments).run();
}

std::vector<bool> findExports(const Problem& problem, const std::vector<bool>& isStored) {
  std::vector<bool> isExport(problem.size());
  std::vector<bool> isInRecipe(problem.size());
  for (int index = problem.size() - 1; index >= 0; --index) {
    if (problem[index].need == Need::None && !isInRecipe[index]) continue;
    isExport[index] = isStored[index];
    for (const int input : problem.inputs(index)) {
      isInRecipe[input] = isInRecipe[input] || !isStored[index];
    }
  }
  return isExport;
}

}  // namespace texel::plan
