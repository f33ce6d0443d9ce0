#include "engine/explain.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace texel {

using Json = nlohmann::json;

std::string describe(const plan::Executable& plan, const plan::Dispatch& dispatch,
                     const Subgraph& subgraph) {
  const auto textureOf = [&](int value) -> Json {
    const Layout layout = plan.values[value].stored();
    return {{"shape", {layout.rows(), layout.rowLength}},
            {"format", encodingOf(layout.format).name},
            {"bytes", layout.bytes()}};
  };
  std::vector<std::string_view> kernels;
  std::vector<std::string_view> primitives;
  for (const int index : dispatch.operations) {
    const Node& node = subgraph[index];
    if (std::ranges::find(kernels, node.kernel) == kernels.end()) kernels.emplace_back(node.kernel);
    primitives.emplace_back(nameOf(node.primitive));
  }
  Json inputs = Json::array();
  for (const auto& sampler : dispatch.shader.samplers) inputs.push_back(textureOf(sampler.source));
  const plan::Ranking ranking = dispatch.ranking ? *dispatch.ranking : plan::Ranking{};
  Json schedules = Json::array();
  for (const auto& [name, microseconds] : ranking.entries) {
    schedules.push_back({{"name", name}, {"estimatedMs", microseconds / 1e3}});
  }
  const Json pass{{"kernels", kernels},
                  {"primitives", primitives},
                  {"inputs", inputs},
                  {"output", textureOf(dispatch.outputs[0])},
                  {"outputs", dispatch.outputs.size()},
                  {"tile", {dispatch.tile, 4}},
                  {"draws", plan.values[dispatch.outputs[0]].stored().layers / dispatch.tile},
                  {"fragment",
                   {{"fetches", dispatch.work.fetches},
                    {"instructions", dispatch.work.instructions},
                    {"registers", dispatch.work.registers}}},
                  {"estimatedMs", dispatch.cost.microseconds / 1e3},
                  {"work", ranking.work},
                  {"schedules", schedules}};
  return pass.dump();
}

}  // namespace texel
