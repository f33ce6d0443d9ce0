#include "host/interpreter.h"

#include <algorithm>

#include "core/error.h"
#include "host/loops.h"
#include "passes/partition.h"

namespace texel::host {
namespace {

using plan::none;

/// The host reads views in place, and weights as they are.
const plan::Options& hostOptions() {
  static const plan::Options options{.disabled =
                                         plan::Optimizations::named("excerpts compactWeights")};
  return options;
}

}  // namespace

Interpreter::Interpreter(const Subgraph& subgraph, std::span<const plan::Need> needs, Heap heap)
    : problem_(subgraph, needs, hostOptions()),
      heap_(heap),
      isRoot_(findRoots(problem_)),
      isExport_(findExports(problem_, isRoot_)),
      values_(problem_.size()) {
  for (int index = 0; index < problem_.size(); ++index) {
    if (isRoot_[index]) add(index, groups_.emplace_back(Group{index}));
  }
  for (const Group& group : groups_) {
    for (const int load : group.loads) {
      values_[load].lastReader = values_[sourceOf(load)].lastReader = group.root;
    }
  }
}

void Interpreter::add(int index, Group& group) const {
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
int Interpreter::sourceOf(int load) const {
  return problem_[load].as<View>() && !isRoot_[load] ? problem_.inputs(load)[0] : load;
}

bool Interpreter::bindNext(const Subgraph& subgraph, const Fetch& download) {
  if (bound_ == groups_.size()) return false;
  const Group& group = groups_[bound_++];
  for (const int load : group.loads) {
    const int source = sourceOf(load);
    if (!problem_[source].isInput()) continue;
    if (!subgraph[source].host()) download(subgraph[source]);
    values_[source].elements = subgraph[source].host();
    // What a loop makes of weights is worth keeping if something else will use them too.
    if (heap_ == Heap::Keeps && subgraph[load].references > 1) {
      values_[load].node = NodeRef(&subgraph[load]);
    }
  }
  if (isExport_[group.root]) values_[group.root].node = NodeRef(&subgraph[group.root]);
  return true;
}

bool Interpreter::advance(const IsTimeUpAfter& isTimeUp) {
  for (; computed_ < bound_; ++computed_) {
    if (started_ == computed_) start(groups_[started_++]);
    if (!work_.advance(isTimeUp)) return false;
    release(groups_[computed_]);
  }
  return true;
}

void Interpreter::store() {
  for (; stored_ < computed_; ++stored_) {
    Value& value = values_[groups_[stored_].root];
    const NodeRef node = std::move(value.node);
    if (node && !node->isLeaf()) storeOnHost(*node, value.elements);
    const bool isSpent = computed_ == groups_.size() || value.lastReader < groups_[computed_].root;
    if (isSpent) value.elements.reset();
  }
}

Input Interpreter::inputOf(int load) {
  const plan::Operation& operation = problem_[load];
  const int source = sourceOf(load);
  return {operation.dtype,
          operation.size,
          *values_[source].elements,
          source == load ? nullptr : operation.as<View>(),
          isRoot_[load] ? nullptr : values_[load].node.get(),
          work_};
}

/// Elementwise work overwrites a temporary that is gone with it, and that it reads only in order.
Elements Interpreter::outputFor(const Group& group) const {
  const int size = problem_[group.root].size;
  for (const int load : group.loads) {
    const auto readsIt = [&](int other) { return sourceOf(other) == load; };
    if (group.anchor == none && isRoot_[load] && !isExport_[load] && problem_[load].size == size &&
        values_[load].lastReader == group.root &&
        std::ranges::count_if(group.loads, readsIt) == 1) {
      return values_[load].elements;
    }
  }
  return share(Buffer(size));
}

void Interpreter::start(const Group& group) {
  const Elements& output = values_[group.root].elements = outputFor(group);
  const Expression* epilogue = nullptr;
  if (!group.operations.empty()) {
    epilogue =
        &expression_.emplace(problem_, group, [this](int load) { return inputOf(load); }, work_);
  }
  const DType dtype = problem_[group.anchor == none ? group.root : group.anchor].dtype;
  Operands operands(work_, output->onHeap()->as(), dtype, epilogue);
  if (group.anchor != none) addAnchor(group.anchor, operands);
  operands.finish();
}

void Interpreter::addAnchor(int index, Operands& operands) {
  const plan::Operation& anchor = problem_[index];
  operands.inputs.reserve(anchor.inputCount);
  for (const int input : problem_.inputs(index)) {
    operands.inputs.push_back(anchor.as<View>()
                                  ? Input(anchor.dtype, anchor.size, *values_[input].elements,
                                          anchor.as<View>(), nullptr, work_)
                                  : inputOf(input));
  }
  std::visit(
      [&](const auto& primitive) {
        if constexpr (requires { addTasks(primitive, operands); }) {
          addTasks(primitive, operands);
        } else {
          fail(nameOf(anchor.primitive), " has no elements to compute from");
        }
      },
      anchor.primitive);
}

/// Lets go of what no later group reads, unless it is still to be stored.
void Interpreter::release(const Group& group) {
  for (const int load : group.loads) {
    for (const int index : {load, sourceOf(load)}) {
      Value& value = values_[index];
      if (value.lastReader != group.root || (isRoot_[index] && value.node)) continue;
      value.elements.reset();
      value.node = {};
    }
  }
}

}  // namespace texel::host
