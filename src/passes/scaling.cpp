#include "passes/steps.h"

namespace texel::plan {
namespace {

/// How many there are in each row of both a product and its weights; 0 for any other node.
int columnsOf(const Operation& node) {
  if (const auto* matmul = node.as<MatMul>()) return matmul->transposeB ? 0 : matmul->columns;
  if (const auto* convolution = node.as<Convolution>()) return convolution->outputChannels;
  return node.as<Depthwise>() ? node.as<Depthwise>()->window.channels : 0;
}

/// The factors, if an operation multiplies each row of an anchor's result by those of a batch norm.
int factorsOf(const Program& program, int product) {
  const Problem& problem = program.problem;
  const auto isFused = [&](int node) { return !program.treatments[node].isRoot; };
  const auto* elementwise = problem[product].as<Elementwise>();
  if (!elementwise || elementwise->op != Operator::Multiply || !isFused(product)) return none;
  const int anchor = problem.inputs(product)[0];
  const int columns = columnsOf(problem[anchor]);
  if (columns == 0 || !isFused(anchor) || problem[anchor].uses > 1) return none;
  if (problem.hostWeightsOf(anchor) == none || !isFused(problem.inputs(anchor)[1]) ||
      problem[anchor].weightsFormat != Format::Float32) {
    return none;
  }
  int factors = problem.inputs(product)[1];
  const View eachRow = View{{{problem[anchor].size / columns, 0}, {columns, 1}}}.simplified();
  const View* view = isFused(factors) ? problem[factors].as<View>() : nullptr;
  if (view && *view == eachRow) factors = problem.inputs(factors)[0];
  const bool fits =
      problem[factors].origin == Origin::NormFactors && problem[factors].size == columns;
  return fits ? factors : none;
}

}  // namespace

bool scaleWeights(Program& program) {
  bool hasScaled = false;
  for (int product = 0; product < program.problem.size() && !program.options().isTraining;
       ++product) {
    const int factors = factorsOf(program, product);
    if (factors == none) continue;
    program.treatments[program.problem.inputs(product)[0]].factors = factors;
    hasScaled = program.treatments[product].isSkipped = true;
  }
  return hasScaled;
}

}  // namespace texel::plan
