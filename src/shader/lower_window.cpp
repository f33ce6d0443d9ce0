#include "core/text.h"
#include "graph/reduction.h"
#include "shader/lower.h"
#include "shader/tiling.h"
#include "shader/window_sizes.h"

namespace texel::shader {
namespace {

bool staysWithinLine(const Window& window, int tile) {
  return window.x.output % tile == 0 || window.batch * window.y.output == 1;
}

bool keepsSize(const Slide& slide) { return slide.stride == 1 && slide.output == slide.input; }

/// A tap of one channel is so little work that looping over a few would cost as much again.
bool canUnroll(const Window& window, int tile) {
  const Slide& x = window.x;
  return x.taps <= 5 && x.stride <= std::min(x.taps, 2) && x.dilation == 1 &&
         (staysWithinLine(window, tile) || (keepsSize(x) && keepsSize(window.y)));
}

/// Without channels to sum over, a tile gains by the inputs that its windows share. Where they
/// share none, one row is as fast, and its program much quicker to compile.
int tileForOneChannel(const Window& window, const Context& context) {
  const int tile = chooseTile(window.outputPixels(), window.channels, context);
  const bool overlaps = window.x.stride < window.x.taps && window.x.dilation == 1;
  return overlaps && (staysWithinLine(window, tile) || canUnroll(window, tile)) ? tile : 1;
}

void unrollTaps(Stage& stage, const Window& window) {
  const Slide& x = window.x;
  const int span = (stage.tile - 1) * x.stride + x.taps;
  stage.defines = {{"CROSSES_LINES", text(!staysWithinLine(window, stage.tile))},
                   {"STRIDE", text(x.stride)},
                   {"SPAN", text(span)},
                   {"FOR_SPAN(body)", unrolledLoop("j", span)},
                   {"FOR_TAPS(body)", unrolledLoop("tapX", x.taps)}};
}

/// A stage that walks a window with glsl/window.glsl, after `files` have said what a tap does.
Stage windowStage(std::vector<const char*> files, const Window& window, int outputChannels,
                  int tile, const Context& context) {
  const auto& [batch, y, x, channels] = window;

  files.push_back("window");
  const int phases = x.dilation == 1 ? std::min(x.stride, x.taps) : x.taps;
  return {
      .files = std::move(files),
      .form = Form::Tile,
      .dtype = context.output.dtype,
      .size = context.output.size,
      .rowLength = outputChannels,
      .tile = tile,
      .operands = {{"image", input(0), Access::StoredRows, channels}},
      .defines = {{"ROLLING", text(staysWithinLine(window, tile) && tile > 1)}},
      .integers = windowSizes(window, {{"channels", channels}, {"phases", phases}}),
      .fetches = std::int64_t{tile + 4} * y.taps * x.taps,
  };
}

}  // namespace

Stages lower(const Convolution& primitive, const Context& context) {
  const auto& [window, columns] = primitive;
  const int channels = window.channels;
  const int pixels = window.outputPixels();
  const int tile = chooseTile(pixels, columns, context);
  const int groups = ceilDivide(channels, 4);
  const int fragments = ceilDivide(pixels, tile) * ceilDivide(columns, 4);
  const int steps = window.y.taps * window.x.taps * groups;
  const int partGroups = ceilDivide(groups, chooseParts(fragments, steps, 32, context));
  const int parts = ceilDivide(groups, partGroups);

  Stage stage = windowStage({"product", "convolution"}, window, columns, tile, context);
  stage.operands.push_back({"weights", input(1), Access::StoredRows, columns});
  stage.fetches *= partGroups;
  stage.defines.push_back({"LANES", text(std::min(channels, 4))});
  stage.defines.push_back({"RAGGED", text(channels > 4 && channels % 4 != 0)});
  if (parts > 1) {
    const int partRows = roundUp(pixels, tile);
    stage.size = sizeOf({parts, partRows, columns});
    stage.integers.insert(stage.integers.end(),
                          {{"partRows", partRows}, {"partGroups", partGroups}});
  }
  Stages stages{std::move(stage)};
  appendSumOfParts(stages, parts, context);
  return stages;
}

Stages lower(const Depthwise& primitive, const Context& context) {
  const int channels = primitive.window.channels;
  const int tile = tileForOneChannel(primitive.window, context);
  Stage stage = windowStage({"depthwise"}, primitive.window, channels, tile, context);
  stage.operands.push_back({"weights", input(1), Access::StoredRows, channels});
  if (tile > 1 && canUnroll(primitive.window, tile)) unrollTaps(stage, primitive.window);
  return {stage};
}

Stages lower(const Pool& primitive, const Context& context) {
  const DType dtype = context.output.dtype;
  const bool isMax = primitive.kind == Pool::Kind::Max;
  const int tile = tileForOneChannel(primitive.window, context);
  Stage stage = windowStage({"pool"}, primitive.window, primitive.window.channels, tile, context);
  if (tile > 1 && canUnroll(primitive.window, tile)) unrollTaps(stage, primitive.window);
  stage.defines.push_back({"AVERAGE", text(!isMax)});
  stage.integers.push_back(
      {"identityBits",
       toWord(identityOf(isMax ? Operator::Maximum : Operator::Add, dtype), dtype)});
  return {stage};
}

}  // namespace texel::shader
