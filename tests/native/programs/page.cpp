#include "programs/page.h"

#include "graph/convolution.h"
#include "graph/elementwise.h"
#include "graph/growth.h"
#include "graph/matmul.h"
#include "graph/movement.h"
#include "graph/reduction.h"
#include "support.h"

namespace texel::test {
namespace {

using Inputs = const std::vector<Tensor>&;

constexpr int width = 16;

}  // namespace

void Page::step(unsigned seed) {
  world.random.seed(seed);
  // The GPU is probed only until it has had its first real frame.
  if (!std::exchange(hasBegun_, true) && !world.scheduler->prefersGpu) return repeatFrame();
  const auto withKept = [&](void (Page::*action)(const Twin&)) {
    return [this, action] {
      if (!kept_.empty()) (this->*action)(kept_[world.below(kept_.size())]);
    };
  };
  const auto layers = [&] {
    tidy([&](Layers& made) { return someLayers(made, anyTensor(made), true); });
  };
  const auto flush = [&] {
    world.note("flush()");
    world.engine.flush();
  };
  const auto switchSides = [&] {
    const bool startsOnHost = world.below(2) == 0;
    world.note("TEXEL_HOST_START = ", startsOnHost);
    world.scheduler->setStartsOnHost(startsOnHost);
  };
  const auto takeTurn = [&] {
    world.note("some slices, and a fence");
    for (int slices = world.pick({1, 4, 30}); slices > 0; --slices) world.scheduler->work();
    world.scheduler->noteProbe(world.pick({0, 1 << 30}), true);
    world.scheduler->noteWait(world.pick({0, 1 << 30}));
  };
  const auto refuse = [&] {
    world.log.drawsUntilRefusal = world.below(6);
    world.note("refuse the draw after ", world.log.drawsUntilRefusal);
  };
  const std::pair<int, std::function<void()>> actions[] = {{12, layers},
                                                           {5, [&] { disposeOne(); }},
                                                           {4, withKept(&Page::read)},
                                                           {4, withKept(&Page::startReading)},
                                                           {2, [&] { settleRead(); }},
                                                           {2, flush},
                                                           {4, takeTurn},
                                                           {2, [&] { repeatFrame(); }},
                                                           {1, [&] { collectCrops(); }},
                                                           {1, [&] { loseTraining(); }},
                                                           {1, [&] { convolveByWinograd(); }},
                                                           {2, [&] { exportOne(); }},
                                                           {3, [&] { grow(); }},
                                                           {3, [&] { train(); }},
                                                           {1, [&] { warmUp(); }},
                                                           {1, [&] { capture(); }},
                                                           {1, [&] { time(); }},
                                                           {4, [&] { build(); }},
                                                           {3, [&] { backUp(); }},
                                                           {1, [&] { loseContext(); }},
                                                           {1, switchSides},
                                                           {1, refuse}};
  int total = 0;
  for (const auto& [weight, action] : actions) total += weight;
  int chosen = world.below(total);
  for (const auto& [weight, action] : actions) {
    chosen -= weight;
    if (chosen >= 0) continue;
    world.attempt(action);
    return;
  }
}

Twin Page::anyTensor(Layers& layers) {
  std::vector<Twin> all = kept_;
  all.insert(all.end(), caches_.begin(), caches_.end());
  for (const Variable& variable : variables_) all.push_back(variable.value);
  return all.empty() || world.below(3) == 0 ? layers.input() : all[world.below(all.size())];
}

void Page::tidy(const std::function<Twin(Layers&)>& work) {
  Layers layers(world, kept_);
  int result = -1;
  world.attempt([&] { result = work(layers).name; });
  for (const Twin& twin : layers.made) {
    twin.name == result ? kept_.push_back(twin) : world.dispose(twin);
  }
}

Twin Page::someLayers(Layers& layers, Twin x, bool meddles) {
  // As tfjs's executors do, and hand-written models do not.
  const bool disposesEarly = world.below(2) == 0;
  for (int count = 1 + world.below(4); count > 0; --count) {
    const std::size_t first = layers.made.size();
    x = layers.any(x);
    if (meddles && world.below(4) == 0) meddle(layers.made[world.below(layers.made.size())]);
    if (!disposesEarly) continue;
    for (std::size_t i = first; i + 1 < layers.made.size(); ++i) world.dispose(layers.made[i]);
    layers.made.erase(layers.made.begin() + static_cast<std::ptrdiff_t>(first),
                      layers.made.end() - 1);
  }
  return x;
}

void Page::meddle(const Twin& temporary) {
  switch (world.below(4)) {
    case 0:
      return read(temporary);
    case 1:
      return startReading(temporary);
    case 2:
      world.note("flush(t", temporary.name, ")");
      return world.engine.start(std::array{world.tensorOf(temporary)});
    default:
      world.note("a host kernel reads t", temporary.name);
      return world.expectEqual(world.engine.toHost(world.tensorOf(temporary)),
                               world.plainOf(temporary), "it");
  }
}

/// The same layers again and again, so that their programs come to be ready.
void Page::repeatFrame() {
  const unsigned seed = world.below(1 << 30);
  for (int frame = 0; frame < 4; ++frame) {
    world.random.seed(seed);
    tidy([&](Layers& layers) { return someLayers(layers, layers.small({32, width}), false); });
    if (!kept_.empty()) startReading(kept_.back());
    while (!reads_.empty()) settleRead();
    for (int turn = 0; turn < 1000 && world.scheduler->advance() >= 0;) ++turn;
  }
}

/// Until it is computed, each small crop keeps a large frame alive.
void Page::collectCrops() {
  for (int frames = 0; frames < 6; ++frames) {
    tidy([&](Layers& layers) {
      return layers.call("Crop", {layers.small({512, width})},
                         [](Inputs in) { return slice(in[0], 0, 8, 4) + scalar(1); });
    });
  }
}

/// Chance alone seldom puts these in the order that takes variables back to their backup.
void Page::loseTraining() {
  train();
  backUp();
  train();
  world.engine.flush();
  world.scheduler->drawWaiting();
  loseContext();
}

/// Winograd's transform seldom pays for so small an image, so a tuning asks for it.
void Page::convolveByWinograd() {
  const Slide slide{6, 6, 3, 1, 1, 1};
  const auto function = [=](Inputs in) {
    return reshape(convolve(in[0], in[1], slide, slide), {-1, 8});
  };
  plan::Options& options = world.scheduler->options;
  options.limits = world.device->limits();
  const Plan plan({function({sample({1, 6, 6, 8}), sample({3, 3, 8, 8})})}, options);
  const plan::Ranking& ranking = *plan.program.passes.back().ranking;
  for (const auto& [schedule, microseconds] : ranking.entries) {
    if (!schedule.starts_with("winograd")) continue;
    options.tuning =
        std::make_shared<std::vector<plan::Pick>>(1, plan::Pick{ranking.work, schedule});
  }
  tidy([&](Layers& layers) {
    return layers.bounded(layers.call(
        "Convolution", {layers.small({1, 6, 6, 8}), layers.small({3, 3, 8, 8})}, function));
  });
}

void Page::disposeOne() {
  if (kept_.empty()) return;
  std::swap(kept_[world.below(kept_.size())], kept_.back());
  world.dispose(kept_.back());
  kept_.pop_back();
}

void Page::read(const Twin& twin) {
  world.note("t", twin.name, ".dataSync()");
  world.attempt(
      [&] {
        const NodeRef node = world.engine.startReading(world.tensorOf(twin));
        const Elements elements =
            world.scheduler->download(node, Timing::Blocking)->take(node->size);
        world.expectEqual(*elements, world.plainOf(twin), text("t", twin.name));
      },
      twin.mustSurvive);
}

void Page::startReading(const Twin& twin) {
  world.note("t", twin.name, ".data()");
  PendingRead read{world.engine.startReading(world.tensorOf(twin), true), nullptr,
                   world.plainOf(twin), text("t", twin.name)};
  if (read.node->isLeaf() || !(world.scheduler->hasWaiting() || world.scheduler->hasPaused())) {
    read.download = world.scheduler->download(std::exchange(read.node, {}), Timing::Deferred);
  }
  reads_.push_back(std::move(read));
}

void Page::settleRead() {
  if (reads_.empty()) return;
  PendingRead read = std::move(reads_.front());
  reads_.pop_front();
  world.note("await ", read.name);
  while (!read.download && !read.node->isLeaf() && world.scheduler->hasPaused()) {
    world.scheduler->work();
  }
  if (!read.download) read.download = world.scheduler->download(read.node, Timing::Deferred);
  world.expectEqual(*read.download->take(read.expected.size()), read.expected, read.name);
}

void Page::exportOne() {
  if (kept_.empty()) return;
  const Twin& twin = kept_[world.below(kept_.size())];
  world.note("t", twin.name, ".dataToGPU()");
  const Tensor tensor = world.tensorOf(twin);
  if (world.below(2) == 0 && world.engine.prefersHost(tensor, roundUp(tensor.size(), 4))) return;
  const StorageRef texture =
      world.scheduler->device().allocate({roundUp(tensor.size(), 4), 4}, Fit::Close);
  world.engine.exportTo(tensor, texture);
  const Elements drawn = elementsIn(*texture);
  drawn ? world.expectEqual(*drawn, world.plainOf(twin), "the texture")
        : world.expect(false, "nothing was exported");
}

/// Appends to two caches, as a decoder does, and may keep an old version to branch from.
void Page::grow() {
  while (caches_.size() < 2) {
    caches_.push_back(world.write({2, width}, [](int i) { return static_cast<float>(i % 3); }));
  }
  for (int tokens = 1 + world.below(4); tokens > 0; --tokens) {
    tidy([&](Layers& layers) {
      const Twin token = layers.bounded(layers.small({1, width}));
      for (Twin& cache : caches_) {
        const bool repeats = world.below(8) == 0;
        const Twin added =
            repeats ? layers.call("Slice", {cache}, [](Inputs in) { return slice(in[0], 0, 0, 1); })
                    : token;
        const Twin longer =
            world.call(Concat::name, {cache, added}, [](Inputs in) { return concatOrGrow(in, 0); });
        world.below(5) == 0 ? kept_.push_back(cache) : world.dispose(cache);
        cache = longer;
      }
      const Twin scores = layers.call("Attend", {token, caches_[0], caches_[1]}, [](Inputs in) {
        return sum(matmul(in[0], transpose(in[1], {1, 0})), {1}) + sum(in[2], {0});
      });
      if (world.below(4) > 0) read(scores);
      return token;
    });
  }
  // As a beam search does.
  const auto old =
      std::ranges::find_if(kept_, [](const Twin& twin) { return twin.shape[1] == width; });
  if (old != kept_.end() && world.below(3) == 0) std::swap(*old, caches_[0]);
}

/// One step of an optimiser with momentum, over a matrix and a small vector.
void Page::train() {
  while (variables_.size() < 3) {
    const int id = static_cast<int>(variables_.size());
    variables_.push_back({id, world.write({id < 2 ? width : 1, width},
                                          [](int i) { return static_cast<float>(i % 5 - 2); })});
    world.engine.markVariable(variables_.back().value.handle);
  }
  world.note("minimize()");
  tidy([&](Layers& layers) {
    const Twin x = layers.small({world.pick({4, 32}), width});
    world.engine.isTaping = true;
    Twin gradient{};
    const bool hasGradient = world.attempt([&] {
      const Twin y = layers.bounded(layers.dense(x, variables_[0].value));
      if (world.below(4) == 0) read(y);
      gradient = layers.call("Gradient", {x, y},
                             [](Inputs in) { return matmul(transpose(in[0], {1, 0}), in[1]); });
    });
    world.engine.isTaping = false;
    if (!hasGradient) return x;
    const auto assign = [&](Variable& variable, const Twin& change, const Function& function) {
      const Twin value = layers.bounded(layers.call("Update", {variable.value, change}, function));
      layers.made.back() = std::exchange(variable.value, value);
      world.engine.markVariable(value.handle);
    };
    assign(variables_[1], gradient, [](Inputs in) { return in[0] + in[1]; });
    assign(variables_[0], variables_[1].value, [](Inputs in) { return in[0] - in[1]; });
    assign(variables_[2], variables_[2].value, [](Inputs in) { return in[0] + scalar(1); });
    return x;
  });
}

void Page::warmUp() {
  world.note("warmUp(() => {");
  world.engine.flush();
  world.scheduler->beginRehearsal();
  tidy([&](Layers& layers) {
    const Twin y = someLayers(layers, anyTensor(layers), world.below(3) == 0);
    world.engine.startReading(world.tensorOf(y));
    return y;
  });
  world.scheduler->endRehearsal();
  world.note("})");
}

/// Records a function that closes over tensors, and replays it on two arguments.
void Page::capture() {
  tidy([&](Layers& layers) {
    const Twin weights = layers.bounded(layers.small({width, width}));
    const auto function = [](const Tensor& x, const Tensor& w) {
      return apply(Operator::Mod, {matmul(x, w * scalar(2)) + x, scalar(3)});
    };
    const Capturing kind = world.below(2) == 0 ? Capturing::Function : Capturing::Model;
    const Recording recording = [&] {
      world.engine.setCapturing(kind);
      const std::array parameters{placeholder({8, width}, DType::Float32)};
      const std::array results{function(parameters[0], world.tensorOf(weights))};
      const std::shared_ptr<void> end(nullptr, [&](void*) { world.engine.setCapturing({}); });
      return world.engine.record(parameters, results);
    }();
    Twin y = layers.small({8, width});
    for (int calls = 0; calls < 2; ++calls) {
      const std::vector<Tensor> results =
          world.engine.replay(recording, kind, std::array{world.tensorOf(y)});
      y = layers.made.emplace_back(
          world.adopt(results[0], function(world.plainOf(y), world.plainOf(weights))));
      world.note("t", y.name, " = a replay");
    }
    return y;
  });
}

void Page::time() {
  world.note("time(() => {");
  world.engine.isTiming = true;
  tidy([&](Layers& layers) { return someLayers(layers, anyTensor(layers), false); });
  disposeOne();
  world.attempt([&] { world.engine.flush(); });
  world.engine.isTiming = false;
  world.note("})");
}

void Page::build() {
  const int turns = world.pick({1, 3, 1000});
  world.note("up to ", turns, " turns of the event loop");
  world.engine.settleDropped();
  for (int turn = 0; turn < turns && world.scheduler->advance() >= 0;) ++turn;
}

void Page::backUp() {
  if (!world.scheduler->keepsHostCopies) return;
  const Timing timing = world.pick({Timing::Deferred, Timing::Blocking});
  world.note("a backup", timing == Timing::Blocking ? " as the page is hidden" : "");
  Backup::Variables variables;
  std::map<int, Tensor> values;
  for (const auto& [id, value] : variables_) {
    variables.emplace(id, world.tensorOf(value));
    if (!isLost(world.tensorOf(value))) values.emplace(id, world.plainOf(value));
  }
  if (!backup_.start(std::move(variables), timing)) return;
  std::vector<int> safe;
  for (const Twin& twin : kept_) {
    const Tensor tensor = world.tensorOf(twin);
    if (timing == Timing::Blocking && workOf(tensor.node)->isLeaf() && !isLost(tensor)) {
      safe.push_back(twin.name);
    }
  }
  // The page goes on while the fence passes.
  if (timing == Timing::Deferred) {
    world.attempt([&] { world.below(2) == 0 ? train() : disposeOne(); });
  }
  backup_.finish([](Download& download, const Node& node) { return download.take(node.size); });
  saved_ = std::move(values);
  for (Twin& twin : kept_) {
    if (std::ranges::count(safe, twin.name) == 0) continue;
    twin.mustSurvive = true;
    twin.isSavedAsView = !world.tensorOf(twin).node->isLeaf();
  }
}

void Page::loseContext() {
  world.note("loseContext()");
  ++world.losses;
  for (Twin& twin : kept_) {
    if (twin.isSavedAsView && world.tensorOf(twin).node->isLeaf()) twin.mustSurvive = false;
  }
  world.replaceDevice();
  Backup::Variables variables;
  for (const auto& [id, value] : variables_) variables.emplace(id, world.tensorOf(value));
  const Backup::Variables restored = backup_.restore(variables);
  for (auto& [id, value] : variables_) {
    // All must be as they were at the backup, even those that were left as they are.
    if (!restored.empty() && saved_.contains(id)) {
      const Twin old = value;
      value =
          world.adopt(restored.contains(id) ? restored.at(id) : variables.at(id), saved_.at(id));
      world.engine.markVariable(value.handle);
      world.dispose(old);
    }
    world.expect(!saved_.contains(id) || !isLost(world.tensorOf(value)),
                 "a variable that was saved is lost");
  }
}

void Page::finish() {
  world.log.drawsUntilRefusal = -1;
  while (!reads_.empty()) world.attempt([&] { settleRead(); });
  kept_.insert(kept_.end(), caches_.begin(), caches_.end());
  for (const Variable& variable : variables_) kept_.push_back(variable.value);
  for (const Twin& twin : kept_) read(twin);
  while (!kept_.empty()) disposeOne();
  world.attempt([&] { build(); });
  world.attempt([&] { world.scheduler->finishBuilding(); });
  world.scheduler->drawWaiting();
  world.expect(world.device->bytesInUse() == 0, "textures are held at the end");
  world.expect(world.scheduler->tally["wrongPlans"] == 0, "the verifier refused a plan");
}

}  // namespace texel::test
