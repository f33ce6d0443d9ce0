#include "engine/engine.h"

#include <algorithm>

#include "engine/host_download.h"
#include "graph/elementwise.h"
#include "graph/movement.h"
#include "host/evaluate.h"

namespace texel {
namespace {

/// After this many nodes the GPU is given something to do while JavaScript records on.
constexpr int nodesBeforeStart = 160;
/// The bounds on deferred work in a program that never reads.
constexpr int maxDeferredNodes = 8192;
constexpr std::int64_t maxPinnedBytes = 128 << 20;

/// A view of one number, such as tf.zeros: left as it is, it costs nothing anywhere.
bool isUniform(const Node& node) { return node.as<View>() && node.inputs[0]->isHostScalar(); }

bool isAtHand(const Node& node) { return node.isOnHost() || isUniform(node); }

/// Views stay symbolic, so the work in a view is in its source.
NodeRef workOf(const NodeRef& node) { return node->as<View>() ? node->inputs[0] : node; }

std::vector<NodeRef> workIn(std::span<const Tensor> tensors) {
  std::vector<NodeRef> work;
  for (const Tensor& tensor : tensors) {
    forEachNode(tensor, [&](const NodeRef& node) { work.push_back(workOf(node)); });
  }
  return work;
}

}  // namespace

int Engine::adopt(const Tensor& elements, DType dtype) {
  if (dtype != DType::Complex64) return handles_.add(elements);
  const Tensor pairs = reshape(elements, {elements.size() / 2, 2});
  const Tensor tensor = complex(slice(pairs, 1, 0, 1), slice(pairs, 1, 1, 1));
  if (suitsHost({&elements, 1}, {})) computeOnHost(std::array{tensor.node, tensor.imaginary});
  return handles_.add(tensor);
}

int Engine::hold(Tensor tensor) {
  const bool isDeferred =
      hasDevice() && !isCapturing && (!tensor.node->isLeaf() || tensor.imaginary);
  const int handle = handles_.add(std::move(tensor));
  if (isDeferred) deferred_.push_back(handle);
  return handle;
}

void Engine::release(int handle) {
  forEachNode(handles_.remove(handle), [&](const NodeRef& node) {
    if (node->isLeaf() && node->handles == 0 && node->references > 1) {
      pinnedBytes_ += std::int64_t{node->size} * std::int64_t{sizeof(Word)};
    }
  });
}

void Engine::markVariable(int handle) {
  forEachNode(handles_[handle], [](const NodeRef& node) { node->isVariable = true; });
}

kernels::Outputs Engine::run(const kernels::Kernel& kernel, const kernels::Call& call) {
  if (hasDevice() && !isCapturing) startEarly(kernel, call);
  kernels::Outputs outputs = kernel.function(call);
  const int nodes = claimNewNodes(outputs, kernel.name);

  const bool mustUseHost = (kernel.traits & kernels::OnHost) != 0 ||
                           std::ranges::count(call.inputs(), DType::String, &Tensor::dtype) > 0 ||
                           std::ranges::count(outputs, DType::String, &Tensor::dtype) > 0;
  if (!mustUseHost && !suitsHost(call.inputs(), outputs)) {
    nodesSinceFlush_ += nodes;
    nodesSinceStart_ += nodes;
    nodesSinceWait_ += nodes;
    return outputs;
  }
  std::vector<NodeRef> targets;
  for (const Tensor& output : outputs) {
    forEachNode(output, [&](const NodeRef& node) {
      if (!node->isLeaf() && !isUniform(*node)) targets.push_back(node);
    });
  }
  if (mustUseHost && !targets.empty()) {
    for (const Tensor& input : call.inputs()) {
      forEachNode(input, [&](const NodeRef& node) { bringToHost(*node); });
    }
  }
  computeOnHost(targets);
  return outputs;
}

bool Engine::suitsHost(std::span<const Tensor> inputs, std::span<const Tensor> outputs) const {
  const auto isSmall = [&](const Tensor& x) {
    return !hasDevice() || x.node->size < hostThreshold;
  };
  const auto isSmallAndAtHand = [&](const Tensor& x) {
    return isSmall(x) && isAtHand(*x.node) && (!x.imaginary || isAtHand(*x.imaginary));
  };
  return std::ranges::all_of(inputs, isSmallAndAtHand) && std::ranges::all_of(outputs, isSmall);
}

void Engine::computeOnHost(std::span<const NodeRef> targets) {
  if (targets.empty()) return;
  const Subgraph subgraph(targets, &Node::isLeaf);
  requireComputable(subgraph);
  // A kernel may have looked through a view, at a source that is only on the device.
  for (int index = 0; index < subgraph.size(); ++index) {
    if (subgraph.isReady(index)) bringToHost(subgraph[index]);
  }
  host::evaluate(subgraph);
}

void Engine::throttle(int nodes) {
  // A program that never reads must not queue work without end.
  nodesSinceWait_ += nodes;
  if (nodesSinceWait_ <= 2 * maxDeferredNodes) return;
  nodesSinceWait_ = 0;
  if (hasDevice()) scheduler_->device().drain();
}

void Engine::startEarly(const kernels::Kernel& kernel, const kernels::Call& call) {
  throttle(0);
  // A new tape marks a new training step, so cutting there gives every step the same plan.
  const bool beginsTape = !std::exchange(wasTaping_, isTaping) && isTaping;
  if (beginsTape || nodesSinceFlush_ > maxDeferredNodes ||
      std::ssize(deferred_) > maxDeferredNodes || pinnedBytes_ > maxPinnedBytes) {
    // The call itself holds its inputs, so they would not look like final results.
    return flush(workIn(call.inputs()));
  }
  if (nodesSinceStart_ < nodesBeforeStart || isTaping || (kernel.traits & kernels::Heavy) == 0) {
    return;
  }
  nodesSinceStart_ = 0;
  // The first two inputs are the factors; a bias may yet be fused.
  start(std::span(call.inputs()).first(std::min<std::size_t>(call.inputs().size(), 2)));
}

std::vector<NodeRef> Engine::wantedResults() const {
  std::vector<NodeRef> wanted;
  for (const int handle : deferred_) {
    if (!handles_.contains(handle)) continue;
    forEachNode(handles_[handle], [&](const NodeRef& node) {
      const bool isFinal = node->references == node->handles && !node->wasFusedAway;
      if ((isFinal || node->isVariable) && !workOf(node)->isLeaf()) wanted.push_back(workOf(node));
    });
  }
  return wanted;
}

void Engine::start(std::span<const Tensor> tensors) {
  if (isCapturing) return;
  if (hasDevice()) return scheduler_->start(workIn(tensors), isTaping);
  std::vector<NodeRef> nodes;
  for (const Tensor& tensor : tensors) {
    forEachNode(tensor, [&](const NodeRef& node) { nodes.push_back(node); });
  }
  computeOnHost(nodes);
}

void Engine::flush(std::span<const NodeRef> first) {
  if (!hasDevice()) return computeOnHost(first);
  std::vector<NodeRef> targets(first.begin(), first.end());
  if (!isCapturing) {
    std::ranges::move(wantedResults(), std::back_inserter(targets));
    deferred_.clear();
    nodesSinceFlush_ = nodesSinceStart_ = 0;
    pinnedBytes_ = 0;
  }
  try {
    scheduler_->start(targets, isTaping);
  } catch (const Error&) {
    // Work that nobody has asked for yet must not fail this read. It fails again when it is read.
    if (targets.size() == first.size()) throw;
    targets.resize(first.size());
    scheduler_->start(targets, isTaping);
  }
}

/// Draws even during a rehearsal, since something is about to use the elements.
void Engine::computeNow(const NodeRef& node) {
  if (scheduler_->isRehearsing()) {
    scheduler_->compute({&node, 1}, isTaping);
  } else {
    flush({&node, 1});
  }
}

bool Engine::needsDevice(const Tensor& tensor) const {
  bool isNeeded = false;
  forEachNode(tensor, [&](const NodeRef& node) { isNeeded = isNeeded || !isAtHand(*node); });
  return isNeeded && hasDevice();
}

std::unique_ptr<Download> Engine::download(const Tensor& tensor, Timing timing) {
  NodeRef node = tensor.node;
  if (tensor.isComplex()) {
    node = stack(std::array{realPart(tensor), imaginaryPart(tensor)}, -1).node;
  }
  if (!needsDevice(tensor)) {
    computeOnHost({&node, 1});
    return std::make_unique<HostDownload>(node);
  }

  if (node->result && node->result->layout.format == Format::Unorm8) {
    node = apply(Operator::ToInt, {tensor}).node;
  }
  computeNow(node);
  nodesSinceWait_ = 0;
  return scheduler_->device().download(node->result, timing);
}

void Engine::bringToHost(Node& node) {
  if (node.isOnHost()) return;
  Buffer elements(node.size);
  download({NodeRef(&node), {node.size}, node.dtype}, Timing::Blocking)
      ->finish([&](int first, std::span<const Word> words) {
        std::ranges::copy(words, elements.as().begin() + first);
      });
  node.host = std::move(elements);
}

const Buffer& Engine::toHost(const Tensor& tensor) {
  bringToHost(*tensor.node);
  return tensor.node->hostElements();
}

void Engine::exportTo(const Tensor& tensor, StorageRef destination) {
  const int room = destination->layout.size;
  require(tensor.size() <= room, "a texture of ", room / 4, " texels cannot hold shape ",
          tensor.shape);
  const Tensor flat = reshape(cast(tensor, DType::Float32), {tensor.size()});
  const NodeRef node =
      record(Export{}, {pad(flat, 0, 0, room - flat.size()).node}, {room}, DType::Float32).node;
  node->result = std::move(destination);
  computeNow(node);
}

}  // namespace texel
