// Each test plants one fault in a sound program, and expects the verifier to name it and its pass.
#include "ir/verify.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/text.h"
#include "graph/matmul.h"
#include "support.h"

namespace texel::test {
namespace {

using plan::Program;
using plan::Value;
using shader::Term;

/// Three products in a row. Pass `n` multiplies what pass `n - 1` wrote by a constant.
Tensor products() {
  Tensor y = sample({256, 64});
  for (int layer = 0; layer < 3; ++layer) y = matmul(y, sample({64, 64}));
  return y;
}

struct Sound : Plan {
  Sound() : Plan({products()}, optionsFor("software")) { verify(program, "planning"); }

  plan::Pass& pass(int number) { return program.passes.at(number); }
  int outputOf(int number) { return pass(number).outputs[0]; }
  shader::Part& partOf(int number) { return pass(number).body->parts[0]; }
  shader::Load& loadOf(int number, int operand) { return partOf(number).operands[operand][0].load; }
};

void expectFault(const Program& program, const auto&... words) {
  CHECK_THROWS_WITH(verify(program, "planting"),
                    Catch::Matchers::StartsWith(
                        text("the plan is wrong after the step 'planting': ", words..., "\n")));
}

}  // namespace

TEST_CASE_METHOD(Sound, "the verifier finds a load that comes before its write") {
  std::swap(pass(0), pass(1));
  expectFault(program, "pass 0 reads v", outputOf(1), " before it is written");
}

TEST_CASE_METHOD(Sound, "the verifier finds a load that its write does not cover") {
  pass(0).rows.end -= 8;
  expectFault(program, "pass 1 reads v", outputOf(0), " before it is written");
}

TEST_CASE_METHOD(Sound, "the verifier finds a write that leaves a gap") {
  pass(1).rows.first = 8;
  expectFault(program, "pass 1 writes v", outputOf(1), " from row 8, not 0");
}

TEST_CASE_METHOD(Sound, "the verifier finds an export that is cut short") {
  pass(2).rows.end -= 8;
  expectFault(program, "pass 2 does not leave %", problem.size() - 1, " whole, which is an export");
}

TEST_CASE_METHOD(Sound, "the verifier finds an export that has become a temporary") {
  program.values[outputOf(2)].kind = Value::Kind::Temporary;
  expectFault(program, "pass 2 does not leave %", problem.size() - 1, " whole, which is an export");
}

TEST_CASE_METHOD(Sound, "the verifier finds a pass that reads the texture which it writes") {
  program.allocations = {{{outputOf(0), outputOf(1)}, plan::Fit::Close}};
  expectFault(program, "pass 1 reads v", outputOf(0), " from the texture that it writes");
}

TEST_CASE_METHOD(Sound, "the verifier finds values that need one texture at the same time") {
  program.values[outputOf(0)].kind = Value::Kind::Export;
  program.allocations = {{{outputOf(0), outputOf(2)}, plan::Fit::Close}};
  expectFault(program, "pass 2 overwrites v", outputOf(0), ", which is still needed");
}

TEST_CASE_METHOD(Sound, "the verifier finds a load or a write in the wrong layout") {
  loadOf(2, 0).layout.rowLength = 32;
  expectFault(program, "pass 2 reads v", outputOf(1), " in another layout than it has");
  pass(1).body->output.format = Format::Float16;
  expectFault(program, "pass 1 writes v", outputOf(1), " in another layout than it has");
}

TEST_CASE_METHOD(Sound, "the verifier finds a constant whose format loses values") {
  shader::Load& load = loadOf(0, 0);
  program.values[load.value].layout.format = load.layout.format = Format::Float16;
  expectFault(program, "pass 0 reads v", load.value, ", whose format does not hold its values");
}

TEST_CASE_METHOD(Sound, "the verifier finds too many samplers") {
  for (int value = 100; value < 100 + plan::maxSamplers; ++value) {
    partOf(1).epilogue.push_back({.kind = Term::Kind::Load, .dtype = {}, .load = {value}});
    program.values.resize(value + 1, program.values[0]);
  }
  expectFault(program, "pass 1 has too many samplers");
}

TEST_CASE_METHOD(Sound, "the verifier finds too many targets") {
  pass(1).body->parts.resize(2, partOf(0));
  pass(1).outputs.resize(2, outputOf(1));
  expectFault(program, "pass 1 has too many targets");
}

TEST_CASE_METHOD(Sound, "the verifier finds too many uniforms") {
  partOf(1).epilogue.resize(4 * std::size_t{plan::maxUniformVectors},
                            {Term::Kind::Constant, DType::Float32});
  expectFault(program, "pass 1 has too many uniforms");
}

TEST_CASE_METHOD(Sound, "the verifier finds too much inlined") {
  shader::Part inlined;
  inlined.epilogue.resize(plan::maxMergedTerms, {Term::Kind::Constant, DType::Float32});
  loadOf(1, 0).inlined = std::make_shared<shader::Part>(inlined);
  expectFault(program, "pass 1 has too much inlined");
}

TEST_CASE_METHOD(Sound, "the verifier finds a strip that is too short for what is written") {
  program.values[outputOf(0)].stripRows = 128;
  expectFault(program, "pass 0 writes more rows of v", outputOf(0), " than its strip holds");
}

TEST_CASE_METHOD(Sound, "the verifier finds a load of rows that are not in the strip") {
  program.values[outputOf(0)].stripRows = pass(0).rows.end = 128;
  expectFault(program, "pass 1 reads rows of v", outputOf(0), " that its strip does not hold");
}

}  // namespace texel::test
