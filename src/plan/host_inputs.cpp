#include "plan/host_inputs.h"

namespace texel::plan {

bool isOnlyOnHost(const Subgraph& subgraph, int node) {
  return subgraph.isReady(node) && !residentLayout(subgraph[node]);
}

bool isExcerpt(const Subgraph& subgraph, int node) {
  if (subgraph.isReady(node) || !subgraph[node].as<View>()) return false;
  const int source = subgraph.inputs(node)[0];
  return isOnlyOnHost(subgraph, source) && subgraph[source].external &&
         subgraph[node].size <= subgraph[source].size / 2 / subgraph.uses(source);
}

int weightsInputOf(const Node& node) {
  if (node.as<MatMul>() || node.as<Convolution>() || node.as<Depthwise>()) return 1;
  const auto* gather = node.as<Gather>();
  const bool picksRows = gather && gather->batch * gather->outer == 1 && gather->inner >= 4;
  return picksRows ? 0 : none;
}

int hostWeightsOf(const Subgraph& subgraph, int reader) {
  const int input = weightsInputOf(subgraph[reader]);
  if (input == none) return none;
  const int weights = subgraph.inputs(reader)[input];
  const bool isView = !subgraph.isReady(weights) && subgraph[weights].as<View>() &&
                      subgraph.uses(weights) == 1 && !subgraph.isTarget(weights) &&
                      !isExcerpt(subgraph, weights);
  const int source = isView ? subgraph.inputs(weights)[0] : weights;
  const bool suits = isOnlyOnHost(subgraph, source) && subgraph[source].size > 1 &&
                     subgraph[source].dtype == DType::Float32 &&
                     subgraph[weights].size <= 2 * subgraph[source].size;
  return suits ? source : none;
}

Format weightsFormatOf(Node& node, const Options& options) {
  if (options.isTraining) return Format::Float32;
  if (!node.compact) node.compact = findCompactForm(node.elements(), node.size);
  const Format format = node.compact->format;
  const bool isPossible =
      encodingOf(format).levels > 0 ? options.storesGrids : options.storesHalves;
  if (isPossible && format != Format::Float32) return format;
  // Fewer weights take no memory to speak of, and each of them counts for more.
  constexpr int fewestHalves = 4096;
  if (!options.usesHalf || node.size < fewestHalves) return Format::Float32;
  if (!node.suitsHalves) node.suitsHalves = isInRangeOfHalves(node.elements(), node.size);
  return *node.suitsHalves ? Format::Float16 : Format::Float32;
}

}  // namespace texel::plan
