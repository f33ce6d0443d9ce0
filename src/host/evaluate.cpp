#include "host/evaluate.h"

#include <algorithm>

#include "core/error.h"
#include "host/expression.h"
#include "host/loops.h"
#include "passes/partition.h"

namespace texel::host {
namespace {

using plan::none;
using plan::Problem;

/// The host reads views in place, and weights as they are.
const plan::Options& hostOptions() {
  static const plan::Options options{.disabled =
                                         plan::Optimizations::named("excerpts compactWeights")};
  return options;
}

class Evaluation {
 public:
  Evaluation(const Subgraph& subgraph, std::span<const plan::Need> needs, Heap heap)
      : graph_(subgraph),
        problem_(subgraph, needs, hostOptions()),
        heap_(heap),
        isRoot_(findRoots(problem_)),
        isExport_(findExports(problem_, isRoot_)),
        values_(problem_.size()) {}

  void run(const std::function<void(Node&)>& download) && {
    std::vector<Group> groups;
    for (int index = 0; index < problem_.size(); ++index) {
      if (isRoot_[index]) add(index, groups.emplace_back(Group{index}));
    }
    for (const Group& group : groups) {
      for (const int load : group.loads) values_[sourceOf(load)].lastReader = group.root;
    }
    for (const Group& group : groups) {
      for (const int load : group.loads) {
        const int source = sourceOf(load);
        if (!problem_[source].isInput()) continue;
        if (!graph_[source].host()) download(graph_[source]);
        values_[source].elements = graph_[source].host();
      }
      compute(group);
    }
  }

 private:
  struct Value {
    Elements elements;
    int lastReader = none;
  };

  void add(int index, Group& group) const {
    const auto contains = [&](const std::vector<int>& list) {
      return std::ranges::count(list, index) > 0;
    };
    if (index == group.anchor || contains(group.loads) || contains(group.operations)) return;
    const plan::Operation& operation = problem_[index];
    if (index != group.root && (operation.isInput() || isRoot_[index] || operation.as<View>())) {
      return group.loads.push_back(index);
    }
    for (const int input : problem_.inputs(index)) add(input, group);
    if (operation.as<Elementwise>()) return group.operations.push_back(index);
    group.anchor = index;
  }

  /// Whose elements a load reads.
  [[nodiscard]] int sourceOf(int load) const {
    return problem_[load].as<View>() && !isRoot_[load] ? problem_.inputs(load)[0] : load;
  }

  [[nodiscard]] Input inputOf(int load) const {
    const plan::Operation& operation = problem_[load];
    const int source = sourceOf(load);
    // What a loop makes of weights is worth keeping if something else will use them too.
    const bool lasts =
        heap_ == Heap::Keeps && problem_[source].isInput() && graph_[load].references > 1;
    return {operation.dtype, operation.size, *values_[source].elements,
            source == load ? nullptr : operation.as<View>(), lasts ? &graph_[load] : nullptr};
  }

  void runAnchor(int index, std::span<Word> out, std::function<void(int)> finishUpTo) const {
    const plan::Operation& anchor = problem_[index];
    Operands operands{{}, out, anchor.dtype, std::move(finishUpTo)};
    operands.inputs.reserve(anchor.inputCount);
    for (const int input : problem_.inputs(index)) {
      operands.inputs.push_back(anchor.as<View>()
                                    ? Input(anchor.dtype, anchor.size, *values_[input].elements,
                                            anchor.as<View>(), nullptr)
                                    : inputOf(input));
    }
    std::visit(
        [&](const auto& primitive) {
          if constexpr (requires { host::run(primitive, operands); }) {
            host::run(primitive, operands);
          } else {
            fail(nameOf(anchor.primitive), " has no elements to compute from");
          }
        },
        anchor.primitive);
  }

  /// Elementwise work overwrites a temporary that is gone with it, and that it reads only in order.
  [[nodiscard]] Elements outputFor(const Group& group) const {
    const int size = problem_[group.root].size;
    for (const int load : group.loads) {
      const auto readsIt = [&](int other) { return sourceOf(other) == load; };
      if (group.anchor == none && isRoot_[load] && !isExport_[load] &&
          problem_[load].size == size && values_[load].lastReader == group.root &&
          std::ranges::count_if(group.loads, readsIt) == 1) {
        return values_[load].elements;
      }
    }
    return share(Buffer(size));
  }

  void compute(const Group& group) {
    Elements output = outputFor(group);
    const std::span<Word> out = output->onHeap()->as();
    if (group.operations.empty()) {
      runAnchor(group.anchor, out, [](int /*end*/) {});
    } else {
      Expression expression(problem_, group, [&](int load) { return inputOf(load); });
      const auto finishUpTo = [&](int end) { expression.runUpTo(end, out); };
      if (group.anchor != none) runAnchor(group.anchor, out, finishUpTo);
      finishUpTo(static_cast<int>(out.size()));
    }
    for (const int load : group.loads) {
      Value& value = values_[sourceOf(load)];
      if (value.lastReader == group.root) value.elements.reset();
    }
    if (isExport_[group.root]) storeOnHost(graph_[group.root], output);
    values_[group.root].elements = std::move(output);
  }

  const Subgraph& graph_;
  const Problem problem_;
  Heap heap_;
  std::vector<bool> isRoot_;
  std::vector<bool> isExport_;
  std::vector<Value> values_;
};

}  // namespace

void evaluate(const Subgraph& subgraph, std::span<const plan::Need> needs, Heap heap,
              const std::function<void(Node&)>& download) {
  Evaluation(subgraph, needs, heap).run(download);
}

const Buffer& evaluate(const NodeRef& node) {
  const Subgraph subgraph({&node, 1}, &Node::isLeaf);
  evaluate(subgraph, plan::needsOfTargets(subgraph), Heap::Keeps);
  return bringOntoHeap(*node);
}

}  // namespace texel::host
