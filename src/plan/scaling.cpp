#include "plan/scaling.h"

#include "plan/host_inputs.h"

namespace texel::plan {
namespace {

/// How many there are in each row of both a product and its weights; 0 for any other node.
int columnsOf(const Node& node) {
  if (const auto* matmul = node.as<MatMul>()) return matmul->transposeB ? 0 : matmul->columns;
  if (const auto* convolution = node.as<Convolution>()) return convolution->outputChannels;
  return node.as<Depthwise>() ? node.as<Depthwise>()->window.channels : 0;
}

}  // namespace

Scaling findScaling(const Subgraph& subgraph, const std::vector<Role>& roles, int anchor,
                    std::span<const int> epilogue, const Options& options) {
  if (anchor == none || options.isTraining || subgraph.uses(anchor) != 1) return {};
  const int columns = columnsOf(subgraph[anchor]);
  const int weights = hostWeightsOf(subgraph, anchor);
  if (columns == 0 || weights == none || roles[subgraph.inputs(anchor)[1]].isRoot ||
      weightsFormatOf(subgraph[weights], options) != Format::Float32) {
    return {};
  }
  const auto isFused = [&](int node) { return !subgraph.isReady(node) && !roles[node].isRoot; };
  const View eachRow = View{{{subgraph[anchor].size / columns, 0}, {columns, 1}}}.simplified();
  for (const int product : epilogue) {
    const auto* elementwise = isFused(product) ? subgraph[product].as<Elementwise>() : nullptr;
    if (!elementwise || elementwise->op != Operator::Multiply ||
        subgraph.inputs(product)[0] != anchor) {
      continue;
    }
    int factors = subgraph.inputs(product)[1];
    const View* view = isFused(factors) ? subgraph[factors].as<View>() : nullptr;
    if (view && *view == eachRow) factors = subgraph.inputs(factors)[0];
    if (subgraph[factors].isDerived && subgraph[factors].size == columns) {
      return {anchor, product, factors};
    }
  }
  return {};
}

}  // namespace texel::plan
