// What each of the planner's steps does, shown by the printed program before and after it.
#include <catch2/catch_test_macros.hpp>
#include <map>

#include "graph/convolution.h"
#include "graph/elementwise.h"
#include "graph/growth.h"
#include "graph/indexing.h"
#include "graph/matmul.h"
#include "graph/movement.h"
#include "graph/reduction.h"
#include "graph/resampling.h"
#include "ir/print.h"
#include "passes/pipeline.h"
#include "support.h"

namespace texel::test {
namespace {

/// The printed problem, and the printed program after each step. Each starts on a line of its own.
std::map<std::string_view, std::string> stepsOf(
    const std::vector<Tensor>& results, const plan::Options& options = optionsFor("apple")) {
  const plan::Problem problem = problemOf(results, options);
  std::map<std::string_view, std::string> printed{{"problem", "\n" + print(problem)}};
  makeProgram(problem, nullptr, [&](std::string_view step, const plan::Program& program) {
    printed[step] = "\n" + print(program);
  });
  return printed;
}

Tensor relu(const Tensor& x) { return apply(Operator::Maximum, {x, scalar(0)}); }

Tensor layer(const Tensor& x, int width) { return relu(matmul(x, sample({x.shape[1], width}))); }

}  // namespace

TEST_CASE("a dense layer with a softmax becomes four passes, then three, then two") {
  const Tensor logits = matmul(sample({4, 16}), sample({16, 8})) + sample({8});
  const Tensor weights = apply(Operator::Exp, {logits - reduce(Operator::Maximum, logits, {1})});
  const auto after = stepsOf({weights / sum(weights, {1})});
  CHECK(after.at("problem") == R"(
%0 = host float32[4,16]
%1 = host float32[16,8]
%2 = MatMul(%0, %1) float32[4,8]
%3 = host float32[1,8]
%4 = View(%3) float32[4,8]
%5 = Add(%2, %4) float32[4,8]
%6 = Reduce(%5) float32[1,4]
%7 = View(%6) float32[4,8]
%8 = Sub(%5, %7) float32[4,8]
%9 = Exp(%8) float32[4,8]
%10 = Reduce(%9) float32[1,4]
%11 = View(%10) float32[4,8]
%12 = Divide(%9, %11) float32[4,8] result
)");
  CHECK(after.at("lower") == R"(
v0 = constant %0 float32[4,16]
v1 = constant %1 float16[16,8]
v2 = constant %3 float32[1,8]
v3 = temporary %5 float32[4,8]
v4 = temporary %6 float32[4,1]
v5 = temporary %10 float32[4,1]
v6 = export %12 float32[4,8]
v3 <- Add(product.matmul(v0, v1), v2')
v4 <- reduce(v3)
v5 <- reduce(Exp(Sub(v3, v4')))
v6 <- Divide(Exp(Sub(v3, v4')), v5')
)");
  CHECK(after.at("fuse horizontally") == R"(
v0 = constant %0 float32[4,16]
v1 = constant %1 float16[16,8]
v2 = constant %3 float32[1,8]
v3 = temporary %5 float32[4,8]
v4 = temporary %6 float32[4,1]
v5 = temporary %10 float32[4,1]
v6 = export %12 float32[4,8]
v3 <- Add(product.matmul(v0, v1), v2')
p0 v4 <- reduce(v3); p1 v5 <- reduce(Exp(Sub(v3, p0)))
v6 <- Divide(Exp(Sub(v3, v4')), v5')
)");
  CHECK(after.at("inline") == R"(
v0 = constant %0 float32[4,16]
v1 = constant %1 float16[16,8]
v2 = constant %3 float32[1,8]
v3 = temporary %5 float32[4,8]
v6 = export %12 float32[4,8]
v3 <- Add(product.matmul(v0, v1), v2')
p0 <- reduce(v3); p1 <- reduce(Exp(Sub(v3, p0))); p2 v6 <- Divide(Exp(Sub(v3, p0)), p1)
)");
}

TEST_CASE("lowering copies an operand that a product cannot read as it is stored") {
  const Tensor x = reshape(layer(sample({64, 8}), 6), {96, 4});
  CHECK(stepsOf({layer(x, 4)}).at("lower") == R"(
v0 = constant %0 float32[64,8]
v1 = constant %1 float16[8,6]
v2 = temporary %4 float32[64,6]
v3 = temporary %4 float32[96,4]
v4 = constant %5 float16[4,4]
v5 = export %8 float32[96,4]
v2 <- Maximum(product.matmul(v0, v1), %3)
v3 <- v2
v5 <- Maximum(product.matmul(v3, v4), %7)
)");
}

TEST_CASE("horizontal fusion joins the products of one token") {
  const Tensor token = sample({1, 16});
  const auto after = stepsOf({layer(token, 16), layer(token, 16)});
  CHECK(after.at("lower") == R"(
v0 = constant %0 float32[1,16]
v1 = constant %1 float16[16,16]
v2 = export %4 float32[1,16]
v3 = constant %5 float16[16,16]
v4 = export %8 float32[1,16]
v2 <- Maximum(product.matmul(v0, v1), %3)
v4 <- Maximum(product.matmul(v0, v3), %7)
)");
  CHECK(after.at("fuse horizontally") == R"(
v0 = constant %0 float32[1,16]
v1 = constant %1 float16[16,16]
v2 = export %4 float32[1,16]
v3 = constant %5 float16[16,16]
v4 = export %8 float32[1,16]
p0 v2 <- Maximum(product.matmul(v0, v1), %3); p1 v4 <- Maximum(product.matmul(v0, v3), %7)
)");
}

TEST_CASE("inlining has a product work out its small operand") {
  const auto after = stepsOf({layer(relu(sample({4, 16})), 4)});
  CHECK(after.at("fuse horizontally") == R"(
v0 = constant %0 float32[4,16]
v1 = temporary %2 float32[4,16]
v2 = constant %3 float16[16,4]
v3 = export %6 float32[4,4]
v1 <- Maximum(v0, %1)
v3 <- Maximum(product.matmul(v1, v2), %5)
)");
  CHECK(after.at("inline") == R"(
v0 = constant %0 float32[4,16]
v2 = constant %3 float16[16,4]
v3 = export %6 float32[4,4]
v3 <- Maximum(product.matmul(Maximum(v0, %1), v2), %5)
)");
}

TEST_CASE("a squeeze and its excitation take two passes beside the product that they scale") {
  const Tensor x = sample({256, 32});
  const Tensor gate = layer(layer(mean(x, {0}), 8), 32);
  CHECK(stepsOf({layer(x * gate, 16)}).at("inline") == R"(
v0 = constant %0 float32[256,32]
v1 = temporary %3 float32[1,32]
v2 = constant %4 float16[32,8]
v4 = constant %8 float16[8,32]
v5 = temporary %11 float32[1,32]
v7 = constant %14 float16[32,16]
v8 = export %17 float32[256,16]
v1 <- Divide(reduce(v0), %2)
v5 <- Maximum(product.matmul({Maximum(product.matmul(v1, v2), %6)}, v4), %10)
v8 <- Maximum(product.matmul(Multiply(v0, v5'), v7), %16)
)");
}

TEST_CASE("inlining has a product add two textures as it reads their rows") {
  const Tensor mixed = sample({256, 16}) * sample({16}) + sample({256, 16});
  CHECK(stepsOf({layer(mixed, 16)}).at("inline") == R"(
v0 = constant %0 float32[256,16]
v1 = constant %1 float32[1,16]
v2 = constant %4 float32[256,16]
v4 = constant %6 float16[16,16]
v5 = export %9 float32[256,16]
v5 <- Maximum(product.matmul(Add(Multiply(v0, v1'), v2), v4), %8)
)");
}

TEST_CASE("a sum down the rows is unrolled, if they come in whole groups") {
  const auto scheduleOf = [](int rows, const char* disabled) {
    plan::Options options = optionsFor("apple");
    options.disabled = plan::Optimizations::named(disabled);
    return planOf(sum(sample({rows, 96}), {0}), options)
        .program.passes[0]
        .ranking->entries[0]
        .schedule;
  };
  CHECK(scheduleOf(256, "") == "direct 1x4 unroll 8");
  CHECK(scheduleOf(252, "") == "direct 1x4");
  CHECK(scheduleOf(256, "unrolledSums") == "direct 1x4");
}

TEST_CASE("a sum keeps long elementwise work in its loop, and is not unrolled then") {
  Tensor x = sample({256, 96});
  for (const Operator op : {Operator::Sin, Operator::Erf, Operator::Log, Operator::Tan}) {
    x = apply(op, {x});
  }
  const Plan plan({sum(x, {0})}, optionsFor("apple"));
  CHECK(print(plan.program).find("reduce(Tan(Log(Erf(Sin(v0)))))") != std::string::npos);
  CHECK(plan.program.passes[0].body->parts[0].stage->operands[0].alignment == 1);
}

TEST_CASE("inlining has a gather pick from another") {
  const Tensor indices = integers({3, 0, 2, 2}, {4});
  CHECK(stepsOf({gather(gather(sample({8, 4}), indices), indices)}).at("inline") == R"(
v0 = constant %0 float16[8,4]
v1 = constant %1 int32[1,4]
v3 = export %3 float32[4,4]
v3 <- slices.gather({slices.gather(v0, v1)}, v1)
)");
}

TEST_CASE("upsampling has a tile of pixels share the inputs that they lie between") {
  const Tensor y =
      resize(sample({1, 64, 64, 16}), {128, 128}, Interpolation::Bilinear, Alignment::Edges);
  CHECK(stepsOf({y}).at("lower") == R"(
v0 = constant %0 float32[4096,16]
v1 = export %1 float32[16384,16]
v1 <- resize.upsample[4x4](v0)
)");
  plan::Options options = optionsFor("apple");
  options.disabled = plan::Optimizations::named("upsampling");
  CHECK(stepsOf({y}, options).at("lower") == R"(
v0 = constant %0 float32[4096,16]
v1 = export %1 float32[16384,16]
v1 <- resize.sample(v0)
)");
}

TEST_CASE("rounding takes what passes from layer to layer, but no statistic and no result") {
  plan::Options options = optionsFor("apple");
  options.usesHalf = true;
  const Tensor linear = matmul(layer(sample({64, 8}), 32), sample({32, 16}));
  CHECK(stepsOf({layer(layer(sum(linear, {0}), 8), 4)}, options).at("lower") == R"(
v0 = constant %0 float32[64,8]
v1 = constant %1 float16[8,32]
v2 = temporary %4 float16[64,32]
v3 = constant %5 float16[32,16]
v4 = temporary %6 float16[64,16]
v5 = temporary %7 float32[1,16]
v6 = constant %8 float16[16,8]
v7 = temporary %11 float32[1,8]
v8 = constant %12 float16[8,4]
v9 = export %15 float32[1,4]
v2 <- Maximum(product.matmul(v0, v1), %3)
v4 <- product.matmul(v2, v3)
v5 <- reduce(v4)
v7 <- Maximum(product.matmul(v5, v6), %10)
v9 <- Maximum(product.matmul(v7, v8), %14)
)");
}

TEST_CASE("a tensor that is appended to a second time gets room to grow") {
  const Tensor cache = concatOrGrow(std::array{sample({2, 16}), sample({1, 16})}, 0);
  cache.node->kernel = Concat::name;
  cache.node->wasComputed = true;
  const auto after = stepsOf({concatOrGrow(std::array{cache, sample({1, 16})}, 0)});
  CHECK(after.at("lower") == R"(
v0 = constant %0 float32[2,16]
v1 = constant %1 float32[1,16]
v2 = temporary %2 float32[3,16]
v3 = constant %3 float32[1,16]
v4 = export %4 float32[4,16] growing
v2 <- concat(v0, v1)
v4 <- concat(v2, v3)
)");
}

TEST_CASE("a wide value between two narrow ones is drawn in strips") {
  const auto after = stepsOf({layer(layer(sample({4096, 16}), 512), 16)});
  CHECK(after.at("grow in place") == R"(
v0 = constant %0 float32[4096,16]
v1 = constant %1 float16[16,512]
v2 = temporary %4 float32[4096,512]
v3 = constant %5 float16[512,16]
v4 = export %8 float32[4096,16]
v2 <- Maximum(product.matmul[8x4](v0, v1), %3)
v4 <- Maximum(product.matmul[8x4](v2, v3), %7)
)");
  CHECK(after.at("cut into strips") == R"(
v0 = constant %0 float32[4096,16]
v1 = constant %1 float16[16,512]
v2 = temporary %4 float32[4096,512] in strips of 2048
v3 = constant %5 float16[512,16]
v4 = export %8 float32[4096,16]
v2 rows 0..2048 <- Maximum(product.matmul[8x4](v0, v1), %3)
v4 rows 0..2048 <- Maximum(product.matmul[8x4](v2, v3), %7)
v2 rows 2048..4096 <- Maximum(product.matmul[8x4](v0, v1), %3)
v4 rows 2048..4096 <- Maximum(product.matmul[8x4](v2, v3), %7)
)");
}

TEST_CASE("temporaries whose lives do not overlap share a texture") {
  Tensor y = sample({256, 64});
  for (int count = 0; count < 4; ++count) y = layer(y, 64);
  CHECK(stepsOf({y}).at("assign textures") == R"(
v0 = constant %0 float32[256,64]
v1 = constant %1 float16[64,64]
v2 = temporary %4 float32[256,64]
v3 = constant %5 float16[64,64]
v4 = temporary %8 float32[256,64]
v5 = constant %9 float16[64,64]
v6 = temporary %12 float32[256,64]
v7 = constant %13 float16[64,64]
v8 = export %16 float32[256,64]
v2 <- Maximum(product.matmul[4x4](v0, v1), %3)
v4 <- Maximum(product.matmul[4x4](v2, v3), %7)
v6 <- Maximum(product.matmul[4x4](v4, v5), %11)
v8 <- Maximum(product.matmul[4x4](v6, v7), %15)
one texture (v2, v6)
)");
}

}  // namespace texel::test
