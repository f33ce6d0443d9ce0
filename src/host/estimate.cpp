#include "host/evaluate.h"

namespace texel::host {
namespace {

// Nanoseconds.
constexpr double perNode = 300;
constexpr double perMultiplyAdd = 0.08;
constexpr double perTap = 0.25;
constexpr double perElement = 0.5;

double tapsOf(const Window& window) { return 1.0 * window.y.taps * window.x.taps; }

double nanosecondsOf(const Node& node) {
  const double size = node.size;
  if (const auto* product = node.as<MatMul>()) return size * product->depth * perMultiplyAdd;
  if (const auto* dense = node.as<Convolution>()) {
    return size * tapsOf(dense->window) * dense->window.channels * perMultiplyAdd;
  }
  if (const auto* gradient = node.as<FilterGradient>()) {
    return size * gradient->window.outputPixels() * perMultiplyAdd;
  }
  if (const auto* depthwise = node.as<Depthwise>())
    return size * tapsOf(depthwise->window) * perTap;
  double elements = size;
  for (const NodeRef& input : node.inputs) elements = std::max<double>(elements, input->size);
  return elements * perElement;
}

}  // namespace

double estimateMicroseconds(const Subgraph& subgraph) {
  double nanoseconds = 0;
  for (int index = 0; index < subgraph.size(); ++index) {
    if (!subgraph.isReady(index)) nanoseconds += perNode + nanosecondsOf(subgraph[index]);
  }
  return nanoseconds / 1000;
}

}  // namespace texel::host
