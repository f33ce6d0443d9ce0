#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/error.h"
#include "engine/engine.h"
#include "graph/elementwise.h"
#include "graph/growth.h"
#include "graph/matmul.h"
#include "graph/movement.h"
#include "graph/reduction.h"
#include "oracle.h"
#include "support.h"

namespace texel::test {
namespace {

using Catch::Matchers::ContainsSubstring;

/// An engine on a recording device, which has passed its self-test.
struct Rig {
  DeviceLog log;
  std::shared_ptr<Scheduler> scheduler = std::make_shared<Scheduler>(true);
  Engine engine{scheduler};
  Oracle oracle{log, false};
  Tensor weights = outside(sample({32, 32}));

  Rig() {
    scheduler->observer = &oracle;
    scheduler->options.profile = profileNamed("desktop");
    // Far less than the host takes for `model`, and far more than for one small op.
    scheduler->options.profile.roundTripTime = 5;
    replaceDevice();
    scheduler->device();
    log.links = log.draws = log.uploads = 0;
  }

  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;
  ~Rig() { CHECK(log.faults == std::vector<std::string>{}); }

  void replaceDevice() { scheduler->setDevice(std::make_unique<RecordingDevice>(log)); }

  /// Three passes or more, each with a program of its own.
  [[nodiscard]] Tensor model() const {
    const Tensor hidden = apply(Operator::Abs, {matmul(sample({64, 32}), weights)});
    return sum(apply(Operator::Square, {matmul(apply(Operator::Sign, {hidden}), weights)}), {1});
  }

  /// Reads a tensor as `dataSync` does, and tells whether the host had it.
  bool read(const Tensor& tensor) {
    const NodeRef node = engine.startReading(tensor);
    scheduler->download(node, Timing::Blocking)->finish([](int, auto) {});
    return node->host() != nullptr;
  }

  void build() {
    for (int turns = 0; scheduler->advance() >= 0; ++turns) REQUIRE(turns < 1000);
  }
};

struct HostStart : Rig {
  HostStart() { scheduler->setStartsOnHost(true); }
};

}  // namespace

TEST_CASE_METHOD(Rig, "a steady frame links nothing, makes no texture and uploads only its input") {
  for (int i = 0; i < 2; ++i) read(model());
  const DeviceLog before = log;
  read(model());
  CHECK(log.draws - before.draws == before.draws / 2);
  CHECK(log.links == before.links);
  CHECK(log.texturesMade == before.texturesMade);
  CHECK(log.uploads == before.uploads + 1);
}

TEST_CASE_METHOD(Rig, "a cache that grows by a token is seldom copied") {
  constexpr int tokens = 400;
  constexpr int texelsPerToken = 2 * 32 / 4;
  Tensor cache = sample({2, 1, 32});
  for (int i = 0; i < tokens; ++i) {
    cache = concatOrGrow(std::array{cache, sample({2, 1, 32})}, 1);
    claimNewNodes({&cache, 1}, Concat::name);
    engine.start({&cache, 1});
  }
  CHECK(log.draws == tokens);
  // Each token is written once, and moved about three times as the texture is outgrown.
  CHECK(log.texelsDrawn < 5 * tokens * texelsPerToken);
  CHECK(log.links <= 3);
}

TEST_CASE_METHOD(Rig, "values that grow from layer to layer share the textures of the largest") {
  Tensor y = sample({4096, 32});
  for (const int width : {32, 40, 48, 56, 64, 4}) y = matmul(y, sample({y.shape[1], width}));
  const int before = log.texturesMade;
  read(y);
  CHECK(log.draws == 6);
  // The uploads, the result, and two for all that lies between.
  CHECK(log.texturesMade - before == log.uploads + 1 + 2);
}

TEST_CASE_METHOD(Rig, "a large value that only the next pass reads is drawn in strips") {
  constexpr int rows = 1 << 14;
  const Tensor y = matmul(matmul(sample({rows, 4}), sample({4, 256})), sample({256, 16}));
  read(y);
  CHECK(log.links == 2);
  CHECK(log.draws > 2);
  CHECK(log.largestTexture <= rows * 256 * 4 / 2);
}

TEST_CASE_METHOD(Rig, "a texture is free again after its last use") {
  const auto texturesAfter = [&](int layers) {
    Tensor y = sample({64, 32});
    for (int i = 0; i < layers; ++i) y = matmul(y, weights);
    read(y);
    return log.texturesMade;
  };
  const int few = texturesAfter(5);
  CHECK(texturesAfter(40) == few);
}

TEST_CASE_METHOD(Rig, "work that failed part of the way can be read again") {
  const Tensor y = model();
  log.drawsUntilRefusal = 1;
  CHECK_THROWS_WITH(read(y), ContainsSubstring("refused"));
  CHECK_FALSE(read(y));
}

TEST_CASE_METHOD(Rig, "a lost device takes its results with it, and the host's tensors go on") {
  const Tensor y = model();
  read(y);
  scheduler->setDevice(nullptr);
  CHECK(log.texturesAlive == 0);
  CHECK_THROWS_WITH(read(model()), ContainsSubstring("context was lost"));
  replaceDevice();
  CHECK_THROWS_WITH(read(y), ContainsSubstring("context was lost"));
  CHECK_FALSE(read(model()));
}

TEST_CASE_METHOD(Rig, "a program that never reads waits for the device now and then") {
  for (int i = 0; log.drains == 0; ++i) {
    REQUIRE(i < 100);
    Tensor y = weights;
    for (int j = 0; j < 400; ++j) y = apply(Operator::Abs, {y});
    engine.start({&y, 1});
  }
}

TEST_CASE_METHOD(HostStart, "the host answers until the programs are built, a few at a time") {
  const Tensor first = model();
  CHECK(read(first));
  CHECK(valuesOf(first) == valuesOf(model()));
  for (int left = 0; left >= 0;) {
    const DeviceLog before = log;
    left = scheduler->advance();
    CHECK(log.links <= before.links + 1);
    CHECK(log.trials <= before.trials + 1);
    if (left >= 0) REQUIRE(read(model()));
  }
  CHECK(log.draws == 0);
  const int links = log.links;
  CHECK(log.trials == links);
  CHECK_FALSE(read(model()));
  CHECK(log.links == links);
}

TEST_CASE_METHOD(HostStart, "a frame on the host leaves no weights on the heap") {
  CHECK(read(model()));
  CHECK_FALSE(weights.node->host()->onHeap());
  CHECK_FALSE(weights.node->derivatives().packed);
}

TEST_CASE_METHOD(HostStart, "a program that never yields moves to the device by itself") {
  // Drawing is free, so that every frame on the host is a loss.
  Profile& profile = scheduler->options.profile;
  profile.drawTime = profile.fetchLatency = 0;
  profile.instructionRate = profile.fetchRate = profile.byteRate = 1e12;
  profile.linkTime = 300;
  profile.linkTimePerInstruction = 0;
  int frames = 0;
  while (read(model())) REQUIRE(++frames < 1000);
  CHECK(frames > 0);
}

TEST_CASE_METHOD(HostStart, "work that is shorter than a round trip needs no program") {
  for (int i = 0; i < 3; ++i) CHECK(read(apply(Operator::Abs, {weights})));
  CHECK(scheduler->advance() == -1);
  CHECK(log.links == 0);
}

TEST_CASE_METHOD(HostStart, "heavy work waits for its programs, even past a lost device") {
  const Tensor heavy =
      sum(matmul(iota({2048, 2048}) * scalar(1), full({2048, 2048}, 2, DType::Float32)), {1});
  engine.startReading(heavy);
  CHECK(scheduler->hasWaiting());
  CHECK(log.links + log.draws == 0);
  SECTION("to the end") {
    build();
    CHECK(heavy.node->isLeaf());
  }
  SECTION("with a loss") { replaceDevice(); }
  CHECK_FALSE(scheduler->hasWaiting());
  CHECK_FALSE(read(heavy));
}

TEST_CASE_METHOD(HostStart, "results that would fill the heap together wait for the device") {
  scheduler->options.profile.linkTime = 1e9;
  for (int i = 0; i < 16; ++i) engine.hold(apply(Operator::Abs, {iota({1 << 20})}));
  engine.flush();
  CHECK(scheduler->hasWaiting());
}

TEST_CASE_METHOD(HostStart, "heavy work that is dropped unread has its programs built") {
  CHECK(engine.release(engine.hold(model())));
  engine.settleDropped();
  build();
  const int links = log.links;
  CHECK_FALSE(read(model()));
  CHECK(log.links == links);
}

TEST_CASE("with no device too, work that is dropped unread is computed while it is timed") {
  for (const bool isTiming : {false, true}) {
    Engine engine(nullptr);
    engine.isTiming = isTiming;
    int wordsRead = 0;
    engine.release(engine.hold(matmul(sample({4, 32}), outside(sample({32, 32}), &wordsRead))));
    engine.flush();
    CHECK(wordsRead == (isTiming ? 32 * 32 : 0));
  }
}

TEST_CASE_METHOD(HostStart, "a rehearsal builds programs, and computes nothing") {
  const Tensor y = model();
  scheduler->beginRehearsal();
  engine.startReading(y);
  const int programs = scheduler->endRehearsal();
  build();
  CHECK(log.links == programs);
  CHECK(log.draws == 0);
  CHECK_FALSE(y.node->isLeaf());
  CHECK_FALSE(read(model()));
  CHECK(log.links == programs);
}

TEST_CASE_METHOD(HostStart, "a device that fails its test leaves all to the host") {
  log.readsZeros = true;
  replaceDevice();
  build();
  CHECK_THAT(scheduler->failure(), ContainsSubstring("wrong results"));
  scheduler->setStartsOnHost(false);
  CHECK(read(model()));
}

}  // namespace texel::test
