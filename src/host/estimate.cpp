#include "host/estimate.h"

#include <algorithm>
#include <cmath>

#include "host/evaluate.h"

namespace texel::host {
namespace {

constexpr double perNode = 500;

double tapsOf(const Window& window) {
  return 1.0 * window.outputPixels() * window.y.taps * window.x.taps * window.channels;
}

double nanosecondsOf(const Node& node) {
  const double size = node.size;
  if (const auto* each = node.as<Elementwise>()) return size * host::nanosecondsOf(each->op);
  if (node.inputs.empty()) return size;
  const double inputSize = node.inputs[0]->size;
  const double weights = node.inputs.back()->size * perWeight;
  // A broadcast is laid out once.
  if (node.as<View>()) return std::min(size, inputSize);
  if (node.as<Gather>()) return size;
  if (const auto* product = node.as<MatMul>()) {
    return size * product->depth * perMultiplyAdd + weights;
  }
  if (const auto* dense = node.as<Convolution>()) {
    return tapsOf(dense->window) * dense->outputChannels * perMultiplyAdd + weights;
  }
  if (const auto* gradient = node.as<FilterGradient>()) {
    return size * gradient->window.outputPixels() * 0.1;
  }
  if (const auto* depthwise = node.as<Depthwise>()) return tapsOf(depthwise->window) * perTap;
  if (const auto* pool = node.as<Pool>()) return tapsOf(pool->window) * perTap;
  if (const auto* peak = node.as<Peak>()) return tapsOf(peak->window) * perSlowTap;
  if (const auto* spread = node.as<Spread>()) return tapsOf(spread->window) * perSlowTap;
  if (const auto* search = node.as<Search>()) return size * std::log2(search->length + 1.0) * 3;
  if (const auto* topK = node.as<TopK>()) return inputSize * 3 + size * std::log2(topK->k) * 3;
  if (node.as<Resize>()) return size * 3;
  if (node.as<Warp>() || node.as<Fourier>()) return size * 8;
  return std::max(size, inputSize) * (node.as<Reduce>() || node.as<Concat>() ? 0.7 : 2.5);
}

}  // namespace

double nanosecondsOf(Operator op) {
  using enum Operator;
  constexpr Operator exponentials[] = {Elu, Erf, Exp, Expm1, Selu, Sigmoid, Tanh};
  constexpr Operator libraryCalls[] = {Acos,  Acosh, Asin, Asinh, Atan,     Atan2,
                                       Atanh, Cos,   Cosh, Hypot, Log,      Log1p,
                                       Mod,   Pow,   Sin,  Sinh,  Softplus, Tan};
  if (std::ranges::find(libraryCalls, op) != std::end(libraryCalls)) return 10;
  return std::ranges::find(exponentials, op) != std::end(exponentials) ? 3 : 0.2;
}

double estimateMicroseconds(const Subgraph& subgraph) {
  double nanoseconds = 0;
  for (int index = 0; index < subgraph.size(); ++index) {
    if (!subgraph.isReady(index)) nanoseconds += perNode + nanosecondsOf(subgraph[index]);
  }
  return nanoseconds / 1000;
}

}  // namespace texel::host
