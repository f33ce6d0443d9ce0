#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <set>

#include "graph/convolution.h"
#include "graph/elementwise.h"
#include "graph/matmul.h"
#include "graph/movement.h"
#include "graph/reduction.h"
#include "memory/texture_shape.h"
#include "support.h"

namespace texel::test {
namespace {

std::size_t passes(const Tensor& tensor, const plan::Options& options = optionsFor("software")) {
  return planOf(tensor, options).program.passes.size();
}

std::string firstSource(const Tensor& tensor) {
  return planOf(tensor, optionsFor("software")).shaderOf(0).source;
}

Tensor convolveSame(const Tensor& images, int outputChannels) {
  const Slide slide{images.shape[1], images.shape[1], 3, 1, 1, 1};
  return convolve(images, sample({3, 3, images.shape[3], outputChannels}), slide, slide);
}

Tensor relu(const Tensor& x) { return apply(Operator::Maximum, {x, scalar(0)}); }

/// The softmax and the layer norm of each row.
std::array<Tensor, 2> normalized(const Tensor& x) {
  const Tensor weights = apply(Operator::Exp, {x - reduce(Operator::Maximum, x, {1})});
  const Tensor centred = x - mean(x, {1});
  const Tensor variance = mean(apply(Operator::Square, {centred}), {1});
  return {weights / sum(weights, {1}), centred * apply(Operator::Rsqrt, {variance})};
}

}  // namespace

TEST_CASE("convolution, bias, residual and activation are one pass") {
  const Tensor x = sample({1, 8, 8, 4});
  const Tensor y = relu(convolveSame(x, 4) + sample({4}) + x);
  CHECK(passes(y) == 1);
  CHECK(passes(y, {.limits = optionsFor("software").limits,
                   .disabled = plan::Optimizations::named(plan::allFusion)}) == 5);
}

TEST_CASE("zero padding folds into a convolution") {
  const Tensor x = convolveSame(sample({1, 30, 30, 3}), 32);
  CHECK(passes(convolveSame(pad(pad(x, 1, 1, 1), 2, 1, 1), 32)) == 2);
  CHECK(passes(convolveSame(pad(pad(x, 1, 1, 1, 7), 2, 1, 1, 7), 32)) == 3);
}

TEST_CASE("elementwise work joins a reduction on both sides") {
  const Tensor x = sample({8, 32});
  CHECK(passes(apply(Operator::Sqrt, {mean(apply(Operator::Square, {x - sample({32})}), {1})})) ==
        1);
}

TEST_CASE("work is folded into a matmul's loop only where little of it is repeated") {
  CHECK(passes(matmul(relu(sample({256, 64})), sample({64, 256}))) == 2);
  CHECK(passes(matmul(relu(sample({256, 64})), sample({64, 4})), optionsFor("apple")) == 1);
}

TEST_CASE("a chain of views costs no pass") {
  const Tensor x = slice(reverse(transpose(sample({4, 5, 6}), {2, 0, 1}), 0), 1, 1, 2);
  CHECK(passes(relu(pad(x, 2, 1, 1))) == 1);
}

TEST_CASE("a costly value with two users is computed once") {
  const Tensor product = matmul(sample({64, 8}), sample({8, 256}));
  CHECK(passes(product * apply(Operator::Sigmoid, {product})) == 1);
  CHECK(passes(product - sum(product, {1})) == 3);
}

TEST_CASE("a softmax and a layer norm are two passes, if the device has two targets") {
  for (const Tensor& y : normalized(sample({256, 512}))) {
    CHECK(passes(y) == 2);
    CHECK(passes(y, {.limits = {.targets = 1}}) == 3);
  }
}

TEST_CASE("a softmax and a layer norm of a few short rows are one pass") {
  for (const Tensor& y : normalized(sample({4, 48}))) CHECK(passes(y, optionsFor("apple")) == 1);
}

TEST_CASE("a reduction does not join one whose other rows it reads") {
  const Tensor x = sample({64, 64});
  CHECK(passes(sum(x - reshape(sum(x, {1}), {64}), {1})) == 2);
}

TEST_CASE("no pass needs more than 16 samplers") {
  Tensor total = matmul(sample({4, 4}), sample({4, 4}));
  for (int i = 0; i < 100; ++i) total = total + sample({4, 4});
  const Plan plan = planOf(total);
  CHECK(plan.program.passes.size() < 20);
  for (std::size_t i = 0; i < plan.program.passes.size(); ++i) {
    CHECK(plan.shaderOf(i).samplers.size() <= 16);
  }
}

TEST_CASE("no program is longer than Direct3D compiles in good time") {
  using enum Operator;
  Tensor chain = matmul(sample({512, 64}), sample({64, 64}));
  for (const Operator op : {Erf, Sin, Exp, Tanh, Log, Cos, Atan}) chain = apply(op, {chain});
  Tensor transposes = matmul(sample({64, 512}), sample({512, 64}));
  for (int count = 0; count < 7; ++count) {
    transposes = transposes + reshape(transpose(sample({8, 8, 8, 8}), {3, 1, 0, 2}), {64, 64});
  }
  const Plan plan({chain, transposes}, optionsFor("apple"));
  for (const plan::Pass& pass : plan.program.passes) {
    CHECK(workOf(*pass.body).length <= shader::longestProgram);
  }
}

TEST_CASE("no convolution's schedule needs more registers than the device has") {
  for (const Profile& profile : profiles()) {
    for (const int taps : {3, 5, 7}) {
      const Slide slide{256, 128, taps, 2, 1, taps / 2};
      const Tensor y =
          convolve(sample({1, 256, 256, 4}), sample({taps, taps, 4, 32}), slide, slide);
      const Plan plan = planOf(y, optionsFor(profile.name));
      CHECK(workOf(*plan.program.passes[0].body).registers <= profile.mostRegisters);
    }
  }
}

TEST_CASE("a texture for tiles has no spare lines to speak of") {
  const Layout layout{196 * 136, 136, 8};
  const plan::TextureRequest request{layout, plan::Fit::Loose, 4096};
  CHECK(shapeFor(request).width == layout.texelsPerRow());
  CHECK(widthWithin({Format::Float32, 336, 7, 8}, request) == 0);
}

TEST_CASE("sizes and scalars are no part of a program") {
  std::set<std::string> sources;
  for (const int size : {24, 32, 40}) {
    const Tensor y = convolveSame(sample({1, size, size, size / 2 + 1}), size) * scalar(size);
    sources.insert(firstSource(y));
  }
  CHECK(sources.size() == 1);
}

TEST_CASE("layers share a program, whichever way they add") {
  const auto layer = [] { return matmul(sample({512, 8}), sample({8, 8})) + sample({8}); };
  const Tensor residual = sample({512, 8});
  CHECK(firstSource(residual + layer()) == firstSource(layer() + residual));
}

TEST_CASE("outside inner loops, one program reads any mapping") {
  // One row on each line of an upload, until there are more rows than lines.
  CHECK(firstSource(relu(sample({8, 8}))) == firstSource(relu(sample({4096, 8}))));
  CHECK(firstSource(relu(sample({8, 8}))) == firstSource(relu(sample({2, 16384}))));
}

TEST_CASE("a small product with a long sum is split on a wide device only") {
  const Tensor y = matmul(sample({7, 4096}), sample({4096, 64}));
  CHECK(passes(y) == 1);
  CHECK(passes(y, optionsFor("desktop")) == 2);
}

TEST_CASE("so is a small convolution of many channels") {
  const Tensor y = convolveSame(sample({1, 3, 3, 510}), 32);
  CHECK(passes(y) == 1);
  CHECK(passes(y, optionsFor("desktop")) == 2);
}

TEST_CASE("no size of a product costs much more than the next") {
  for (const Profile& profile : profiles()) {
    const auto timeOf = [&](int batch, int rows, int depth, int columns) {
      const auto matrices = [&](int height, int width) {
        return full({batch, height, width}, 1, DType::Float32) + iota({width});
      };
      const Tensor y = matmul(matrices(rows, depth), matrices(depth, columns));
      const Plan plan = planOf(y, optionsFor(profile.name));
      return plan.program.costOf(plan.program.passes.at(2)).microseconds;
    };
    for (const int batch : {1, 12}) {
      const float even = timeOf(batch, 256, 256, 256);
      for (const int size : {197, 255, 257}) {
        CAPTURE(profile.name, batch, size);
        CHECK(timeOf(batch, size, 256, 256) < 1.4 * even);
        CHECK(timeOf(batch, 256, size, 256) < 1.4 * even);
        CHECK(timeOf(batch, 256, 256, size) < 1.4 * even);
      }
    }
  }
}

TEST_CASE("a batch counts towards filling the device") {
  const auto tileOf = [](int batch, int rows) {
    const Tensor y = matmul(sample({batch, rows, 64}), sample({batch, 64, 64}));
    return planOf(y, optionsFor("apple")).program.passes.at(0).body->tile();
  };
  CHECK(tileOf(1, 13) == 1);
  CHECK(tileOf(512, 13) >= 4);
  CHECK(tileOf(64, 197) == 8);
}

TEST_CASE("a matrix by a vector fills the device") {
  const Plan plan = planOf(matmul(sample({1, 2048}), sample({2048, 128})), optionsFor("desktop"));
  CHECK(plan.program.passes.at(0).body->output.positions() >= 512);
}

TEST_CASE("a result past the device's largest texture is refused with its size") {
  const plan::Options options{.limits = {.textureMebibytes = 3}};
  CHECK(passes(sample({768, 1}) + sample({1024}), options) == 1);
  CHECK_THROWS_WITH(
      passes(sample({1024, 1}) + sample({1024}), options),
      "1048576 elements take 4 MiB, past this device's limit of 3 MiB for one texture");
}

TEST_CASE("a tile never has more rows than the device has targets") {
  for (const int targets : {1, 2, 4, 8}) {
    const plan::Options options{{.targets = targets}, profileNamed("software")};
    CHECK(planOf(matmul(sample({512, 64}), sample({64, 64})), options)
              .program.passes.at(0)
              .body->tile() == targets);
  }
}

}  // namespace texel::test
