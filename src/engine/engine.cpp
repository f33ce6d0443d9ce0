#include "engine/engine.h"

#include <algorithm>

#include "core/error.h"
#include "graph/elementwise.h"
#include "graph/movement.h"

namespace texel {
namespace {

/// A view of one number, such as tf.zeros: left as it is, it costs nothing anywhere.
bool isUniform(const Node& node) { return node.as<View>() && node.inputs[0]->isHostScalar(); }

bool isAtHand(const Node& node) { return node.isAtHand() || isUniform(node); }

std::vector<NodeRef> workIn(std::span<const Tensor> tensors) {
  std::vector<NodeRef> work;
  for (const Tensor& tensor : tensors) {
    forEachNode(tensor, [&](const NodeRef& node) { work.push_back(workOf(node)); });
  }
  return work;
}

std::vector<NodeRef> unfinishedIn(std::span<const Tensor> tensors) {
  std::vector<NodeRef> nodes;
  for (const Tensor& tensor : tensors) {
    forEachNode(tensor, [&](const NodeRef& node) {
      if (!node->isLeaf() && !isUniform(*node)) nodes.push_back(node);
    });
  }
  return nodes;
}

NodeRef exportOf(const Tensor& tensor, int room) {
  require(tensor.size() <= room, "a texture of ", room / 4, " texels cannot hold shape ",
          tensor.shape);
  const Tensor flat = reshape(cast(tensor, DType::Float32), {tensor.size()});
  return record(Export{}, {pad(flat, 0, 0, room - flat.size()).node}, {room}, DType::Float32).node;
}

}  // namespace

Engine::Engine(std::shared_ptr<Scheduler> scheduler, kernels::Replacer replacer)
    : scheduler_(scheduler ? std::move(scheduler) : std::make_shared<Scheduler>(false)),
      replacer_(replacer) {}

int Engine::adopt(const Tensor& elements, DType dtype) {
  if (dtype != DType::Complex64) return handles_.add(elements);
  const Tensor pairs = reshape(elements, {elements.size() / 2, 2});
  const Tensor tensor = complex(slice(pairs, 1, 0, 1), slice(pairs, 1, 1, 1));
  if (suitsHost({&elements, 1}, {})) scheduler_->computeOnHost({tensor.node, tensor.imaginary});
  return handles_.add(tensor);
}

int Engine::hold(Tensor tensor) {
  const bool isDeferred = !isCapturing() && (!tensor.node->isLeaf() || tensor.imaginary);
  // It comes first, so that a full heap cannot leave a handle that nobody knows of.
  if (isDeferred) backlog_.addHandle(handles_.next());
  return handles_.add(std::move(tensor));
}

bool Engine::release(int handle) {
  const bool hadDropped = !dropped_.empty();
  const bool keepsDropped = !isCapturing() && (isTiming || (scheduler_->mayUseHost() && !isTaping));
  forEachNode(handles_.remove(handle), [&](const NodeRef& node) {
    pins_.noteRelease(*node);
    if (!keepsDropped || node->references > 1) return;
    const Node& work = *workOf(node);
    if (!work.isLeaf() && !work.wasComputed) dropped_.push_back(node);
  });
  return !hadDropped && !dropped_.empty();
}

void Engine::settleDropped() {
  if (dropped_.empty()) return;
  scheduler_->onWork();
  try {
    Job job(Request{std::exchange(dropped_, {}), isTaping && isTiming});
    const bool standsAlone = isMostlyUnneeded(job.subgraph());
    if (!isTiming) {
      if (standsAlone) scheduler_->anticipate(job);
    } else if (standsAlone) {
      scheduler_->start(job.request());
    } else {
      for (const NodeRef& node : job.request().targets) backlog_.addResult(node);
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): nobody wants the results.
  }
}

void Engine::markVariable(int handle) {
  forEachNode(handles_[handle], [](const NodeRef& node) { node->isVariable = true; });
}

kernels::Outputs Engine::run(const kernels::Kernel& kernel, const kernels::Call& call) {
  settleDropped();
  if (!isCapturing()) startWhatIsDue(call.inputs());
  kernels::Outputs outputs = kernel.function(call);
  const int nodes = claimNewNodes(outputs, kernel.name);

  const bool mustUseHost = (kernel.traits & kernels::OnHost) != 0 ||
                           std::ranges::count(call.inputs(), DType::String, &Tensor::dtype) > 0 ||
                           std::ranges::count(outputs, DType::String, &Tensor::dtype) > 0;
  if (!mustUseHost && !suitsHost(call.inputs(), outputs)) {
    backlog_.addNodes(nodes);
    return outputs;
  }
  std::vector<NodeRef> targets = unfinishedIn(outputs);
  if (mustUseHost && !targets.empty()) {
    for (const Tensor& input : call.inputs()) {
      forEachNode(input, [&](const NodeRef& node) { bringToHost(*node); });
    }
  }
  if (targets.empty()) return outputs;
  scheduler_->computeOnHost(std::move(targets));
  ++kernelsOnHost;
  return outputs;
}

bool Engine::suitsHost(std::span<const Tensor> inputs, std::span<const Tensor> outputs) const {
  const auto isSmall = [&](const Tensor& x) { return x.node->size < hostThreshold; };
  const auto isSmallAndAtHand = [&](const Tensor& x) {
    return isSmall(x) && isAtHand(*x.node) && (!x.imaginary || isAtHand(*x.imaginary));
  };
  return std::ranges::all_of(inputs, isSmallAndAtHand) && std::ranges::all_of(outputs, isSmall);
}

bool Engine::uses(plan::Optimization optimization) {
  if (!scheduler_->options.allows(optimization)) return false;
  ++scheduler_->tally[plan::optimizationNames.at(static_cast<int>(optimization))];
  return true;
}

void Engine::unpin(std::vector<NodeRef> due) {
  if (due.empty() || scheduler_->isRehearsing() || scheduler_->hasPaused()) return;
  scheduler_->onWork();
  ++scheduler_->tally["unpinning"];
  try {
    scheduler_->start({.targets = std::move(due), .isTraining = isTaping, .isChore = true});
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it fails again if it is read.
  }
}

void Engine::startWhatIsDue(std::span<const Tensor> inputs) {
  const plan::Thresholds& thresholds = scheduler_->options.thresholds;
  unpin(pins_.due(handles_, scheduler_->bytesStarted, thresholds.pinnedBytes));
  // A new tape marks a new training step, so cutting there gives every step the same plan.
  const bool beginsTape = !std::exchange(wasTaping_, isTaping) && isTaping;
  const bool overflows = backlog_.exceeds(thresholds.deferredNodes);
  // The call itself holds its inputs, so they would not look like final results.
  if (beginsTape || overflows) flush(workIn(inputs));
  if (!overflows) return;
  ++scheduler_->tally["overflow"];
  scheduler_->drawWaiting();
}

void Engine::setCapturing(Capturing capturing) {
  capturing_ = capturing;
  firstCaptured_ = Node().serial;
}

Recording Engine::record(std::span<const Tensor> parameters, std::span<const Tensor> results) {
  if (capturing_ == Capturing::Model) return {parameters, results, firstCaptured_};
  Recording recording(parameters, results);
  flush(recording.constants());
  return recording;
}

kernels::Outputs Engine::replay(const Recording& recording, Capturing kind,
                                std::span<const Tensor> arguments) {
  settleDropped();
  if (kind == Capturing::Model) startWhatIsDue(arguments);
  kernels::Outputs results = recording.replay(arguments);
  ++scheduler_->tally[kind == Capturing::Model ? "modelReplays" : "replays"];
  if (kind == Capturing::Function) {
    start(results);
  } else if (recording.suitsHost(hostThreshold) && suitsHost(arguments, results)) {
    scheduler_->computeOnHost(unfinishedIn(results));
  } else {
    backlog_.addNodes(recording.size());
  }
  return results;
}

void Engine::start(std::span<const Tensor> tensors) {
  settleDropped();
  // A loop that never awaits must not pile its steps up.
  scheduler_->finishPaused();
  scheduler_->start(
      {.targets = workIn(tensors), .isTraining = isTaping, .mayPause = pauses && !isTiming});
}

std::vector<NodeRef> Engine::withWantedResults(std::span<const NodeRef> first) const {
  std::vector<NodeRef> targets;
  if (!isCapturing()) targets = backlog_.wantedResults(handles_);
  targets.insert(targets.begin(), first.begin(), first.end());
  return targets;
}

void Engine::flush(std::span<const NodeRef> first, const StorageRef& destination, bool isAwaited) {
  scheduler_->onWork();
  settleDropped();
  std::vector<NodeRef> targets = withWantedResults(first);
  if (!isCapturing()) backlog_ = {};
  const bool hasOthers = targets.size() > first.size();
  const bool mayPause = isAwaited && pauses && !isTiming && !isCapturing();
  try {
    scheduler_->start({std::move(targets), isTaping, destination, false, mayPause});
  } catch (const std::exception&) {
    // Work that nobody has asked for yet must not fail this read. It fails again when it is read.
    if (!hasOthers) throw;
    scheduler_->start({{first.begin(), first.end()}, isTaping, destination, false, mayPause});
  }
}

NodeRef Engine::startReading(const Tensor& tensor, bool isAwaited) {
  NodeRef node = tensor.node;
  if (tensor.isComplex()) {
    node = stack(std::array{realPart(tensor), imaginaryPart(tensor)}, -1).node;
  }
  if (isAtHand(*tensor.node) && (!tensor.imaginary || isAtHand(*tensor.imaginary))) {
    scheduler_->computeOnHost({node});
  } else {
    flush({&node, 1}, nullptr, isAwaited);
  }
  return node;
}

void Engine::bringToHost(Node& node) {
  if (node.host()) return;
  const NodeRef started = startReading({NodeRef(&node), {node.size}, node.dtype});
  const auto download = scheduler_->download(started, Timing::Blocking);
  if (!node.host()) storeOnHost(node, download->take(node.size));
}

const Buffer& Engine::toHost(const Tensor& tensor) {
  bringToHost(*tensor.node);
  return bringOntoHeap(*tensor.node);
}

void Engine::exportTo(const Tensor& tensor, const StorageRef& destination) {
  const NodeRef node = exportOf(tensor, destination->layout.size);
  flush({&node, 1}, destination);
  // A rehearsal has only planned it, and the destination is not ours to keep. The jobs that wait
  // come first, since it may be one of them.
  if (!node->isLeaf()) scheduler_->compute({});
  if (!node->isLeaf()) scheduler_->compute({{node}, isTaping, destination});
}

bool Engine::prefersHost(const Tensor& tensor, int room) {
  if (!scheduler_->mayUseHost() || scheduler_->observedPlace) return scheduler_->isStarting();
  settleDropped();
  scheduler_->finishPaused();
  const NodeRef node = exportOf(tensor, room);
  Job job(Request{withWantedResults({&node, 1}), isTaping});
  const Place place = scheduler_->placeOf(job);
  return place == Place::Host || place == Place::HostForNow;
}

}  // namespace texel
