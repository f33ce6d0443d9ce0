// Choosing between the host and the device, by a made-up clock.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "engine/engine.h"
#include "graph/matmul.h"
#include "graph/node.h"
#include "recording_device.h"
#include "support.h"

namespace texel::test {
namespace {

constexpr double second = 1e6;

/// Elements whose reading takes some of the clock's time.
class Slow final : public Source {
 public:
  Slow(Elements elements, std::function<void()> onRead)
      : elements_(std::move(elements)), onRead_(std::move(onRead)) {}

  void read(int first, std::span<Word> out) const override {
    if (first == 0) onRead_();
    elements_->read(first, out);
  }

 private:
  Elements elements_;
  std::function<void()> onRead_;
};

/// A page that runs frames of one product, and has a turn after each.
struct Race {
  double clock = 0;
  double hostTime = 0.05 * second;
  double gpuTime = 0;
  int framesOnGpu = 0;
  int changes = 0;  ///< Of the side that frames are on.
  bool wasOnGpu = false;
  std::optional<double> probeStart;

  DeviceLog log;
  std::shared_ptr<Scheduler> scheduler = std::make_shared<Scheduler>(true);
  Engine engine{scheduler};
  Tensor weights = outside(sample({8, 8}));

  Race() {
    scheduler->options.profile = profileNamed("desktop");
    // The product counts as 50 ms of a laptop's time.
    const Tensor product = matmul(sample({8, 8}), weights);
    scheduler->options.thresholds.hostWeight =
        static_cast<int>(hostTime / Job(Request{{product.node}}).hostMicroseconds());
    scheduler->options.profile.linkTime = second;
    scheduler->now = [this] { return clock; };
    scheduler->onProbe = [this] { probeStart = clock; };
    scheduler->prefersGpu = false;
    scheduler->setStartsOnHost(true);
    scheduler->setDevice(std::make_unique<RecordingDevice>(log));
  }

  /// Gives whether it ran on the device.
  bool frame(bool yields = true) {
    const double start = clock;
    const Tensor x = sample({8, 8});
    storeOnHost(*x.node, std::make_shared<Slow>(x.node->host(), [&] {
      if (scheduler->standing() != Standing::Gpu) clock = start + hostTime;
    }));
    // A probe's upload reads the input too, so the clock goes back for the host.
    scheduler->onProbe = [&] { probeStart = clock = start; };
    const NodeRef node = engine.startReading(matmul(x, weights));
    const bool isOnGpu = !node->host();
    if (isOnGpu) {
      scheduler->download(node, Timing::Deferred);
      clock = start + gpuTime;
      scheduler->noteWait(gpuTime);
    }
    framesOnGpu += isOnGpu ? 1 : 0;
    changes += std::exchange(wasOnGpu, isOnGpu) != isOnGpu ? 1 : 0;
    if (yields) turn();
    return isOnGpu;
  }

  void turn() {
    if (scheduler->standing() == Standing::Starting) scheduler->advance();
    if (!probeStart) return;
    const bool hasEnded = clock - *probeStart >= gpuTime;
    scheduler->noteProbe(std::min(clock - *probeStart, gpuTime), hasEnded);
    if (hasEnded) probeStart.reset();
  }

  /// Gives the share of those seconds that went on frames on the device.
  double runFor(double seconds) {
    const int before = framesOnGpu;
    for (const double end = clock + seconds * second; clock < end;) frame();
    return (framesOnGpu - before) * gpuTime / (seconds * second);
  }
};

}  // namespace

TEST_CASE_METHOD(Race, "a faster GPU takes over, and stays") {
  gpuTime = hostTime / GENERATE(3, 10);
  runFor(2);
  CHECK(wasOnGpu);
  runFor(60);
  CHECK(changes == 1);
  CHECK(scheduler->standing() == Standing::Gpu);
}

TEST_CASE_METHOD(Race, "a slower GPU never gets a frame, and is seldom tried") {
  gpuTime = hostTime * GENERATE(2, 12);
  runFor(200);
  CHECK(framesOnGpu == 0);
  CHECK(scheduler->standing() == Standing::HostIsFaster);
  CHECK(scheduler->tally["probes"] * gpuTime < 0.03 * clock);
}

TEST_CASE_METHOD(Race, "near a tie the GPU has nearly all frames") {
  gpuTime = hostTime * GENERATE(0.8, 1.05);
  runFor(3);
  CHECK(runFor(300) > 0.97);
  // The host is timed again at ever longer intervals.
  CHECK(changes <= 9);
}

TEST_CASE_METHOD(Race, "times that jitter around a tie do not make the sides flap") {
  gpuTime = hostTime;
  runFor(3);
  for (int i = 0; i < 300; ++i) {
    gpuTime = hostTime * (0.8 + 0.1 * (i * 3 % 5));
    runFor(1);
  }
  CHECK(changes <= 9);
}

TEST_CASE_METHOD(Race, "a GPU whose speed changes is left, and taken up again") {
  gpuTime = hostTime / 5;
  runFor(10);
  CHECK(wasOnGpu);
  gpuTime = hostTime * 5;
  runFor(1);
  CHECK_FALSE(wasOnGpu);
  CHECK(runFor(60) == 0);
  gpuTime = hostTime / 5;
  runFor(120);
  CHECK(wasOnGpu);
  CHECK(changes == 3);
}

TEST_CASE_METHOD(Race, "one slow frame moves nothing") {
  gpuTime = hostTime / 5;
  runFor(3);
  gpuTime = 3 * second;
  frame();
  gpuTime = hostTime / 5;
  runFor(3);
  CHECK(changes == 1);
}

TEST_CASE_METHOD(Race, "a host that slows down gives way to the GPU that it had beaten") {
  gpuTime = 2 * hostTime;
  runFor(3);
  hostTime *= 8;
  runFor(3);
  CHECK(wasOnGpu);
}

TEST_CASE_METHOD(Race, "a program that never yields tries a slow GPU for two frames") {
  gpuTime = 12 * hostTime;
  while (clock < 20 * second) frame(false);
  CHECK(framesOnGpu == 2);
  CHECK_FALSE(wasOnGpu);
}

TEST_CASE_METHOD(Race, "a software renderer links nothing, and the host keeps its weights") {
  scheduler->options.profile = profileNamed("software");
  runFor(20);
  CHECK(log.links == 0);
  CHECK(scheduler->standing() == Standing::Software);
  CHECK(weights.node->derivatives().packed);
}

TEST_CASE_METHOD(Race, "a GPU that is preferred is kept, however slow") {
  scheduler->prefersGpu = true;
  gpuTime = 12 * hostTime;
  runFor(30);
  CHECK(changes == 1);
  CHECK(scheduler->tally["probes"] == 0);
}

TEST_CASE_METHOD(Race, "the first frame after a warm-up is the GPU's") {
  scheduler->options.profile = profileNamed("software");
  scheduler->device();
  scheduler->beginRehearsal();
  engine.startReading(matmul(outside(sample({8, 8})), weights));
  scheduler->endRehearsal();
  scheduler->finishBuilding();
  gpuTime = 12 * hostTime;
  CHECK(frame());
  runFor(2);
  CHECK_FALSE(wasOnGpu);
}

}  // namespace texel::test
