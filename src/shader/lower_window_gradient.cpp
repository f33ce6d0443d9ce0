#include <algorithm>
#include <numeric>

#include "core/text.h"
#include "graph/slide.h"
#include "shader/lower.h"
#include "shader/tiling.h"

namespace texel::shader {
namespace {

bool leavesInput(const Slide& slide) {
  return slide.padding > 0 || reachOf(slide) - slide.padding > slide.input;
}

}  // namespace

Stages build(const Spread& primitive, const Context& context) {
  constexpr const char* kinds[] = {"PATCHES", "PLAIN", "WEIGHTED", "WINNERS"};
  const auto& [batch, y, x, channels] = primitive.window;
  const int commonY = std::gcd(y.stride, y.dilation);
  const int commonX = std::gcd(x.stride, x.dilation);
  Stage stage{
      .files = {"spread"},
      .form = Form::Texel,
      .size = context.output.size,
      .rowLength = channels,
      .operands = {{"terms", input(0), Access::StoredRows, channels}},
      .defines = {{kinds[static_cast<int>(primitive.kind)], ""},
                  {"DILATED", text(y.dilation > 1 || x.dilation > 1)}},
      .integers = windowSizes(primitive.window, {{"tapStepY", y.stride / commonY},
                                                 {"tapStepX", x.stride / commonX},
                                                 {"windowStepY", y.dilation / commonY},
                                                 {"windowStepX", x.dilation / commonX}}),
      .work = loopOf(
          ceilDivide(y.taps, y.stride / commonY) * ceilDivide(x.taps, x.stride / commonX), 2, 40),
  };
  if (primitive.kind == Spread::Kind::Patches) {
    // Patches are stored one to a row, and are read that way if each tap starts a texel.
    const int taps = y.taps * x.taps;
    const bool isByRow = channels % 4 == 0;
    stage.operands = {{"terms", input(0), Access::Texels, isByRow ? taps * channels : channels}};
    stage.integers.push_back({"patchRows", isByRow ? 1 : taps});
    stage.integers.push_back({"tapRows", isByRow ? 0 : 1});
    stage.integers.push_back({"tapTexels", isByRow ? channels / 4 : 0});
  } else if (context.inputs.size() > 1) {
    stage.operands.push_back({"second", input(1), Access::StoredRows, channels});
  }
  return {stage};
}

Schedules schedules(const FilterGradient& primitive, const Context& context) {
  const int columns = primitive.outputChannels;
  const int rows = context.output.size / columns;
  Schedules all;
  for (const int tile : tilesFor(rows, context)) {
    addSplits(all, {.tile = tile}, ceilDivide(rows, tile) * ceilDivide(columns, 4),
              primitive.window.outputPixels(), context);
  }
  return all;
}

Stages build(const FilterGradient& primitive, const Schedule& schedule, const Context& context) {
  constexpr const char* kinds[] = {"DENSE", "DEPTHWISE", "WINNERS"};
  const auto& [window, columns, kind] = primitive;
  const int rows = context.output.size / columns;
  const int tapRows = kind == FilterGradient::Kind::Dense ? window.channels : 1;
  const int lanes = std::min(tapRows, 4);
  const auto [algorithm, tile, parts, unroll] = schedule;
  const int windows = window.outputPixels();
  const auto inputs = static_cast<float>(ceilDivide(tile, lanes));
  Work work = loopOf(ceilDivide(windows, parts), inputs + 1, 30 + 20 * inputs + 4.0F * tile);
  work.registers = 28 + 8 * inputs + 4.0F * tile;
  const int partRows = parts > 1 ? roundUp(rows, tile) : rows;

  Stages stages{{
      .files = {"filter_gradient"},
      .form = Form::Tile,
      .size = sizeOf({parts, partRows, columns}),
      .rowLength = columns,
      .tile = tile,
      .operands = {{"source", input(0), Access::StoredRows, window.channels},
                   {"dy", input(1), Access::StoredRows, columns}},
      .defines = {{kinds[static_cast<int>(kind)], ""},
                  {"LANES", text(lanes)},
                  {"PADDED", text(leavesInput(window.y) || leavesInput(window.x))}},
      .integers = windowSizes(window, {{"tapRows", tapRows},
                                       {"partRows", partRows},
                                       {"windows", windows},
                                       {"partWindows", ceilDivide(windows, parts)}}),
      .work = work,
  }};
  appendSumOfParts(stages, parts, 1, context.output);
  return stages;
}

}  // namespace texel::shader
