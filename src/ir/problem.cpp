#include "ir/problem.h"

#include "ir/roles.h"

namespace texel::plan {
namespace {

static_assert(std::has_unique_object_representations_v<Facts> &&
              std::has_unique_object_representations_v<Placement>);

Origin originOf(const Node& node) {
  if (node.layout()) return Origin::Device;
  return node.size == 1 ? Origin::Scalar : Origin::Host;
}

Placement placementOf(int index, const Subgraph& subgraph) {
  const StorageRef storage = subgraph[index].device();
  Placement placement{*subgraph[index].layout(), storage ? storage->rowCapacity() : 0};
  for (int other = 0; other < subgraph.size() && placement.rowCapacity > 0; ++other) {
    const StorageRef others = other == index ? nullptr : subgraph[other].device();
    if (others && others->textureId() == storage->textureId()) placement.rowCapacity = 0;
  }
  return placement;
}

bool isHalf(Word word) {
  const Buffer one(1);
  one.as()[0] = word;
  return findCompactForm(one, 1).format == Format::Float16;
}

/// The smallest format for the elements of a host node, as seen through a view if there is one. A
/// product may take a grid, which is right to a few roundings; whatever picks elements may not.
Format formatOfWeights(Node& node, const View* view, bool isProduct, bool mayRound,
                       const Options& options) {
  if (options.isTraining) return Format::Float32;
  const bool isPadded = view && view->isPadded();
  const bool takesHalves = options.storesHalves && (!isPadded || isHalf(view->fill));
  Derivatives& known = node.derivatives();
  if (options.allows(Optimization::CompactWeights)) {
    if (!known.compact) known.compact = findCompactForm(*node.host(), node.size);
    const Format format = known.compact->format;
    const bool takesGrid = options.storesGrids && isProduct && !isPadded;
    if (encodingOf(format).levels > 0 ? takesGrid : format == Format::Float16 && takesHalves) {
      return format;
    }
  }
  if (!mayRound || !takesHalves || !isProduct || node.size < options.thresholds.fewestHalves) {
    return Format::Float32;
  }
  if (!known.suitsHalves) known.suitsHalves = isInRangeOfHalves(*node.host(), node.size);
  return *known.suitsHalves ? Format::Float16 : Format::Float32;
}

}  // namespace

Problem::Problem(const Subgraph& subgraph, std::span<const Need> needs, Options options,
                 const IsTimeUp& isTimeUp)
    : options_(std::move(options)) {
  operations_.reserve(subgraph.size());
  edges_.reserve(2 * static_cast<std::size_t>(subgraph.size()));
  for (int index = 0; index < subgraph.size(); ++index) {
    const Node& node = subgraph[index];
    const bool isInput = subgraph.isReady(index);
    const std::span<const int> inputs = subgraph.inputs(index);
    Operation& operation =
        operations_.emplace_back(Operation{{.dtype = node.dtype,
                                            .size = node.size,
                                            .rowLength = node.rowLength,
                                            .firstInput = static_cast<int>(edges_.size()),
                                            .inputCount = static_cast<int>(inputs.size()),
                                            .uses = subgraph.uses(index),
                                            .origin = isInput ? originOf(node) : Origin::Computed,
                                            .need = needs[index],
                                            .isPartial = node.isPartial && !isInput}});
    edges_.insert(edges_.end(), inputs.begin(), inputs.end());
    if (operation.origin == Origin::Device) operation.placement = placementOf(index, subgraph);
    if (isInput) continue;
    operation.primitive = node.primitive;
    findExcerpt(index, subgraph);
  }
  const std::vector<Role> roles = options_.usesHalf ? rolesIn(*this) : std::vector<Role>{};
  for (int index = 0; index < size(); ++index) {
    const int weights = hostWeightsOf(index);
    if (weights == none) continue;
    // A filter bank works on the raw signal, and a logarithm brings out what it fails to reject.
    const bool mayRound =
        options_.usesHalf && (roles[inputs(index)[0]].isFeature || !roles[index].isSensitive);
    const View* view = operations_[inputs(index)[weightsInputOf(index)]].as<View>();
    const bool isProduct = !operations_[index].as<Gather>();
    const std::optional<CompactForm>& form = subgraph[weights].derivatives().compact;
    const bool wasKnown = form.has_value();
    operations_[index].weightsFormat =
        formatOfWeights(subgraph[weights], view, isProduct, mayRound, options_);
    isCutShort_ = form && !wasKnown && mustPause(isTimeUp);
    if (isCutShort_) return;
  }
}

void Problem::findExcerpt(int index, const Subgraph& subgraph) {
  Operation& operation = operations_[index];
  auto* view = std::get_if<View>(&operation.primitive);
  if (!view || !options_.allows(Optimization::Excerpts)) return;
  const int source = inputs(index)[0];
  const Operation& whole = operations_[source];
  operation.isExcerpt = whole.isOnHost() && !subgraph[source].host()->onHeap() &&
                        operation.size <= whole.size / 2 / whole.uses;
  if (operation.isExcerpt) view->offset = 0;
}

int Problem::weightsInputOf(int reader) const {
  const Operation& operation = operations_[reader];
  if (operation.as<MatMul>() || operation.as<Convolution>() || operation.as<Depthwise>()) return 1;
  const auto* gather = operation.as<Gather>();
  const bool picksRows = gather && gather->batch * gather->outer == 1 && gather->inner >= 4;
  return picksRows ? 0 : none;
}

int Problem::hostWeightsOf(int reader) const {
  const int input = weightsInputOf(reader);
  if (input == none) return none;
  const int index = inputs(reader)[input];
  const Operation& weights = operations_[index];
  const bool isView =
      weights.as<View>() && weights.uses == 1 && !weights.mustBeStored() && !weights.isExcerpt;
  const int source = isView ? inputs(index)[0] : index;
  const Operation& whole = operations_[source];
  const bool suits = whole.isOnHost() && whole.size > 1 && whole.dtype == DType::Float32 &&
                     weights.size <= 2 * whole.size;
  return suits ? source : none;
}

void Problem::writeTo(Key& key) const {
  plan::writeTo(key, options_);
  for (const Operation& operation : operations_) {
    key.addBytesOf<Facts>(operation);
    if (operation.origin == Origin::Device) key.addBytesOf(operation.placement);
    key.add({static_cast<int>(operation.primitive.index())});
    std::visit(
        [&]<typename Kind>(const Kind& kind) {
          if constexpr (std::is_same_v<Kind, View>) {
            key.add(kind);
          } else if constexpr (!std::is_empty_v<Kind>) {
            key.addBytesOf(kind);
          }
        },
        operation.primitive);
  }
  key.addBytes<int>(edges_);
}

std::vector<Need> needsOfTargets(const Subgraph& subgraph) {
  std::vector<Need> needs(subgraph.size());
  for (int index = 0; index < subgraph.size(); ++index) {
    if (subgraph.isTarget(index) && !subgraph.isReady(index)) needs[index] = Need::Result;
  }
  return needs;
}

void writeTo(Key& key, const Options& options) {
  // It is taken apart, so that a new field cannot be forgotten.
  const auto& [limits, profile, disabled, thresholds, usesHalf, storesHalves, storesGrids,
               isTraining, verifies, tuning] = options;
  key.addBytesOf(limits);
  key.addBytesOf(profile);
  key.addBytesOf(disabled);
  key.addBytesOf(thresholds);
  key.add({usesHalf, storesHalves, storesGrids, isTraining, verifies});
  key.addBytesOf(reinterpret_cast<std::uintptr_t>(tuning.get()));
}

}  // namespace texel::plan
