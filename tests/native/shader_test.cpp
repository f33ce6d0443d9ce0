#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>

#include "engine/explain.h"
#include "graph/elementwise.h"
#include "graph/matmul.h"
#include "recording_device.h"
#include "runtime/plan_cache.h"
#include "shader/glsl.h"
#include "support.h"

namespace texel::test {

using Catch::Matchers::ContainsSubstring;

TEST_CASE("every operator has its GLSL") {
  for (const OperatorInfo& info : operatorTable) {
    const std::string name = std::string("op") + info.name;
    CHECK_THAT(shader::libraryFor(name), ContainsSubstring(" " + name + "("));
  }
}

TEST_CASE(
    "a shader has the library functions that it needs, each before its callers, and no others") {
  const std::string code = shader::libraryFor("opIsNan(x)");
  CHECK(code.find("magnitudeBits(vec4") < code.find("isNan(vec4"));
  CHECK(code.find("isNan(vec4") < code.find("opIsNan("));
  CHECK_THAT(code, ContainsSubstring("opIsNan("));
  CHECK_THAT(code, !ContainsSubstring("opIsInf"));
}

TEST_CASE("a bias is fetched once for a whole tile") {
  const Plan plan = planOf(matmul(sample({16, 8}), sample({8, 8})) + sample({8}));
  CHECK_THAT(plan.shaderOf(0).source, ContainsSubstring("epilogueLoad1(0, column)"));
}

TEST_CASE("a pass is described as JSON") {
  DeviceLog log;
  RecordingDevice device(log);
  const Tensor y = matmul(sample({16, 8}), sample({8, 4})) * scalar(2);
  const auto plan = plan::PlanCache(device).planFor(problemOf({y}));
  const auto json = nlohmann::json::parse(
      describe(*plan, plan->dispatches.at(0), Subgraph({&y.node, 1}, &Node::isLeaf)));
  CHECK(json["primitives"] == nlohmann::json{"MatMul", "Multiply"});
  CHECK(json["output"]["shape"] == nlohmann::json{16, 4});
  CHECK(json["inputs"][0]["bytes"] == 16 * 8 * 4);
}

}  // namespace texel::test
