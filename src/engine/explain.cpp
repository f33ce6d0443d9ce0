#include "engine/explain.h"

#include <algorithm>

#include "core/text.h"

namespace texel {
namespace {

// Every string here is one of the project's own identifiers, so none needs escaping.
std::string quoted(const std::vector<std::string_view>& names) {
  std::string list;
  for (const std::string_view name : names) append(list, list.empty() ? "\"" : ",\"", name, "\"");
  return text("[", list, "]");
}

std::string describe(const Layout& layout) {
  return text(R"({"shape":)", Shape{layout.rows(), layout.rowLength}, R"(,"format":")",
              encodingOf(layout.format).name, R"(","bytes":)", layout.bytes(), "}");
}

std::string describe(const plan::Ranking& ranking) {
  std::string schedules;
  for (const auto& [schedule, microseconds] : ranking.entries) {
    append(schedules, schedules.empty() ? "" : ",", R"({"name":")", schedule, R"(","estimatedMs":)",
           microseconds / 1e3, "}");
  }
  return text(R"("work":")", ranking.work, R"(","schedules":[)", schedules, "]");
}

}  // namespace

std::string describe(const plan::Executable& plan, const plan::Dispatch& dispatch,
                     const Subgraph& subgraph) {
  std::vector<std::string_view> kernels;
  std::vector<std::string_view> primitives;
  for (const int index : dispatch.operations) {
    const Node& node = subgraph[index];
    if (std::ranges::find(kernels, node.kernel) == kernels.end()) kernels.emplace_back(node.kernel);
    primitives.emplace_back(nameOf(node.primitive));
  }
  std::string inputs;
  for (const shader::Binding& sampler : dispatch.shader.samplers) {
    append(inputs, inputs.empty() ? "" : ",", describe(plan.values[sampler.source].stored()));
  }
  const Layout output = plan.values[dispatch.outputs[0]].stored();
  return text(R"({"kernels":)", quoted(kernels), R"(,"primitives":)", quoted(primitives),
              R"(,"inputs":[)", inputs, R"(],"output":)", describe(output), R"(,"outputs":)",
              dispatch.outputs.size(), R"(,"tile":)", Shape{dispatch.tile, 4}, R"(,"draws":)",
              output.layers / dispatch.tile, R"(,"fragment":{"fetches":)", dispatch.work.fetches,
              R"(,"instructions":)", dispatch.work.instructions, R"(,"registers":)",
              dispatch.work.registers, R"(},"estimatedMs":)", dispatch.cost.microseconds / 1e3, ",",
              describe(dispatch.ranking ? *dispatch.ranking : plan::Ranking{}), "}");
}

}  // namespace texel
