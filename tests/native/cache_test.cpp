#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "graph/elementwise.h"
#include "graph/matmul.h"
#include "graph/movement.h"
#include "graph/reduction.h"
#include "recording_device.h"
#include "runtime/plan_cache.h"
#include "support.h"

namespace texel::test {
namespace {

/// A pool on a device with room for `room` textures.
struct Pool {
  DeviceLog log;
  int room = INT32_MAX;
  std::shared_ptr<plan::TexturePool> pool = std::make_shared<plan::TexturePool>(
      [this](const plan::TextureShape& shape) -> std::unique_ptr<plan::Texture> {
        if (log.texturesAlive == room) return nullptr;
        return std::make_unique<RecordedTexture>(shape, log);
      });

  Pool() { pool->setMaxFreeBytes(INT64_MAX); }

  [[nodiscard]] std::shared_ptr<plan::Loan> take(int texels, Fit fit = Fit::Loose) const {
    return pool->acquire({{4 * texels, 4}, fit, 2048});
  }
  /// Whether a request is served by a texture that the pool had.
  bool reuses(int texels, Fit fit = Fit::Loose) {
    const int before = log.texturesMade;
    const auto loan = take(texels, fit);
    return log.texturesMade == before;
  }
};

}  // namespace

TEST_CASE_METHOD(Pool, "the pool lends a larger texture, but none many times too large") {
  CHECK_FALSE(reuses(1 << 18));
  CHECK(reuses(1 << 16));
  CHECK_FALSE(reuses(1 << 16, Fit::Close));
  CHECK_FALSE(reuses(1 << 13));
  CHECK_FALSE(reuses(1 << 12, Fit::Exact));
}

TEST_CASE_METHOD(Pool, "the pool bounds its free bytes, and deletes the oldest first") {
  pool->setMaxFreeBytes(16 << 10);
  CHECK_FALSE(reuses(256, Fit::Exact));
  CHECK_FALSE(reuses(1024, Fit::Exact));
  CHECK(pool->allocatedBytes() == 16 << 10);
  CHECK(reuses(1024, Fit::Exact));
  CHECK_FALSE(reuses(256, Fit::Exact));
}

TEST_CASE_METHOD(Pool, "the pool bounds the number of its free textures") {
  std::vector<StorageRef> loans(plan::TexturePool::maxFreeTextures + 9);
  for (StorageRef& loan : loans) loan = take(1);
  loans.clear();
  CHECK(log.texturesAlive == plan::TexturePool::maxFreeTextures);
}

TEST_CASE_METHOD(Pool, "the pool gives its free textures up when the device is full") {
  room = 1;
  CHECK_FALSE(reuses(4));
  const auto loan = take(64);
  CHECK_THROWS_WITH(take(4), Catch::Matchers::ContainsSubstring("out of memory"));
  CHECK(pool->allocatedBytes() == loan->texture().shape.bytes());
}

TEST_CASE_METHOD(Pool, "a texture that the driver may have refused is not lent again") {
  take(4)->isSpoiled = std::make_shared<bool>(true);
  CHECK(pool->allocatedBytes() == 0);
  CHECK_FALSE(reuses(4));
}

TEST_CASE_METHOD(Pool, "lent textures go with their pool") {
  const auto loan = take(4);
  pool.reset();
  CHECK(loan->isLost());
  CHECK(log.texturesAlive == 0);
}

TEST_CASE("a full program cache keeps only the programs that are in use") {
  DeviceLog log;
  plan::ProgramCache<RecordedProgram> cache;
  const auto used = cache.programFor("used", log);
  for (int i = 0; i < decltype(cache)::capacity; ++i) cache.programFor(std::to_string(i), log);
  CHECK(cache.size() == 2);
  CHECK(cache.programFor("used", log) == used);
}

TEST_CASE("a batch of a large array has the same plan wherever it starts") {
  DeviceLog log;
  RecordingDevice device(log);
  plan::PlanCache cache(device);
  const Tensor data = outside(sample({256, 32}));
  const auto planAt = [&](int axis, int start) {
    const Tensor x = apply(Operator::Abs, {slice(data, axis, start, 8)});
    return cache.planFor(problemOf({x}));
  };
  CHECK(planAt(0, 0) == planAt(0, 13));
  CHECK(planAt(1, 0) == planAt(1, 13));
  CHECK(planAt(0, 0) != planAt(1, 0));
}

TEST_CASE("a graph that grows keeps its schedules until they cost too much") {
  DeviceLog log;
  RecordingDevice device(log);
  plan::PlanCache cache(device);
  const plan::Options options = optionsFor("apple");
  const auto sumOf = [](int size) { return sum(iota({size}), {0}); };
  const auto planFor = [&](int size) {
    const Tensor x = sumOf(size);
    return cache.planFor(problemOf({x}, options));
  };
  bool hasKeptOne = false;
  for (int size = 64; size < 1 << 20; size += size / 8) {
    const Plan fresh = planOf(sumOf(size), options);
    const auto plan = planFor(size);
    hasKeptOne = hasKeptOne || plan->dispatches.size() < fresh.program.passes.size();
    CHECK(plan->microseconds < 3 * fresh.microseconds());
  }
  CHECK(hasKeptOne);
}

TEST_CASE("passes that are alike share a shader, each with its own textures and constants") {
  DeviceLog log;
  RecordingDevice device(log);
  plan::ShaderCache shaders(device);
  Tensor y = sample({8, 8});
  for (int layer = 0; layer < 4; ++layer) y = matmul(y, sample({8, 8})) * scalar(layer + 2);
  const Plan plain = planOf(y);
  const plan::Executable shared(plain.program, shaders);
  REQUIRE(shared.dispatches.size() == 4);
  for (std::size_t i = 0; i < 4; ++i) {
    const shader::Shader expected = plain.shaderOf(i);
    const shader::Shader& actual = shared.dispatches[i].shader;
    CHECK(shared.dispatches[i].program == device.program(expected.source));
    CHECK(actual.uniforms == expected.uniforms);
    CHECK(actual.samplers == expected.samplers);
    CHECK(actual.constants == expected.constants);
  }
}

TEST_CASE("the plan cache drops the plans that go unused, and keeps one that is used") {
  DeviceLog log;
  RecordingDevice device(log);
  plan::PlanCache cache(device);
  const auto planFor = [&](int size) {
    const Tensor x = apply(Operator::Abs, {iota({size})});
    return cache.planFor(problemOf({x}));
  };
  const auto used = planFor(2);
  const std::weak_ptr<const plan::Executable> unused = planFor(3);
  for (int size = 4; !unused.expired(); ++size) {
    REQUIRE(size < 20000);
    planFor(size);
    if (size % 100 == 0) REQUIRE(planFor(2) == used);
  }
}

}  // namespace texel::test
