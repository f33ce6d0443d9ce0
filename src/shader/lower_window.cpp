#include "core/text.h"
#include "graph/reduction.h"
#include "graph/slide.h"
#include "shader/lower.h"
#include "shader/tiling.h"

namespace texel::shader {
namespace {

bool staysWithinLine(const Window& window, int tile) {
  return window.x.output % tile == 0 || window.batch * window.y.output == 1;
}

bool keepsSize(const Slide& slide) { return slide.stride == 1 && slide.output == slide.input; }

/// The algorithm by which a tile's windows share the most inputs.
Algorithm sharingAlgorithm(const Window& window, int tile) {
  const Slide& x = window.x;
  const bool isWithinLine = staysWithinLine(window, tile);
  // More taps would make too long a program.
  const bool unrolls = x.taps <= 5 && x.stride <= std::min(x.taps, 2) && x.dilation == 1;
  if (unrolls && (isWithinLine || (keepsSize(x) && keepsSize(window.y)))) return Algorithm::Span;
  return isWithinLine && tile > 1 ? Algorithm::Rolling : Algorithm::Direct;
}

Schedules windowSchedules(const Window& window, int outputChannels, int groups,
                          const Context& context) {
  Schedules all;
  for (const int tile : tilesFor(window.outputPixels(), context)) {
    const int fragments = ceilDivide(window.outputPixels(), tile) * ceilDivide(outputChannels, 4);
    const Algorithm sharing = sharingAlgorithm(window, tile);
    const int taps = window.y.taps * window.x.taps;
    addSplits(all, {sharing, tile}, fragments, groups, context, taps);
    if (sharing != Algorithm::Direct) {
      addSplits(all, {Algorithm::Direct, tile}, fragments, groups, context, taps);
    }
  }
  return all;
}

/// How a stage reads its images, counted for one line of taps and one texel of channels.
struct Reading {
  float fetches;
  float instructions;  ///< For addresses, and for masks.
  int heldTexels;
  int tapsInCode;
  int starts;  ///< Of rows, which stay in registers through a loop over the channels.
};

Reading spanWithinLine(Stage& stage, const Window& window, int span) {
  const Slide& x = window.x;
  const int tile = stage.tile;
  // Only the first and the last tile of a line leave the image, if they are whole.
  const int insideFrom = std::clamp(x.padding, 0, span);
  const int overhang = std::clamp(reachOf(x) - x.padding - x.input, 0, span);
  const int insideUntil = x.output % tile == 0 ? span - overhang : 0;
  const int alignment = x.input % tile == 0 ? tile : 1;
  stage.operands[0].alignment = alignment;
  stage.defines.insert(stage.defines.end(), {{"SPAN_WITHIN_LINE", ""},
                                             {"STRIDE", text(x.stride)},
                                             {"PHASE", text(-x.padding & (alignment - 1))},
                                             {"INSIDE_FROM", text(insideFrom)},
                                             {"INSIDE_UNTIL", text(insideUntil)}});
  const int masks = std::min(insideFrom + span - insideUntil, span);
  const int starts = ceilDivide(span, alignment) + 1;
  const int instructions = 5 * span + 5 * masks + 6 * starts;
  return {static_cast<float>(span), static_cast<float>(instructions), span, x.taps, starts};
}

Reading defineWalk(Stage& stage, const Window& window, Algorithm algorithm, int phases) {
  const Slide& x = window.x;
  const int tile = stage.tile;
  const auto reading = [](int fetches, int more, int held, int tapsInCode, int starts) {
    return Reading{static_cast<float>(fetches), static_cast<float>(11 * fetches + more), held,
                   tapsInCode, starts};
  };
  if (algorithm == Algorithm::Direct) {
    stage.defines.push_back({"APART", ""});
    return reading(tile * x.taps, (10 * tile + 26) * x.taps, 2 * tile, 1, 0);
  }
  if (algorithm == Algorithm::Rolling) {
    const NamedTexels held{"held", tile - 1};
    stage.defines.insert(
        stage.defines.end(),
        {{"ROLLING", ""}, {"HELD(value)", held.declaration()}, {"FOR_HELD(body)", held.loop()}});
    const int fetches = phases * (tile - 1) + x.taps;
    return reading(fetches, 6 * fetches + (4 * tile + 4) * x.taps, tile, 1, 0);
  }
  const int span = (tile - 1) * x.stride + x.taps;
  stage.defines.insert(stage.defines.end(), {{"SPAN", text(span)},
                                             {"FOR_SPAN(body)", unrolledLoop("j", span)},
                                             {"FOR_TAPS(body)", unrolledLoop("tapX", x.taps)}});
  if (staysWithinLine(window, tile)) return spanWithinLine(stage, window, span);
  stage.defines.push_back({"SPAN_ACROSS_LINES", ""});
  return reading(span, 6 * tile * x.taps, span + tile / 2, x.taps, span);
}

/// A stage that walks a window with glsl/window.glsl, after `files` have said what a tap does.
/// `tap` is the work of one tap on one of the fragment's `groups` texels of channels.
Stage windowStage(std::vector<const char*> files, const Window& window, const Schedule& schedule,
                  const Value& output, Work tap, int groups = 1) {
  const auto& [batch, y, x, channels] = window;
  files.push_back("window");
  const int phases = x.dilation == 1 ? std::min(x.stride, x.taps) : x.taps;
  Stage stage{
      .files = std::move(files),
      .form = Form::Tile,
      .dtype = output.dtype,
      .size = output.size,
      .rowLength = output.size / window.outputPixels(),
      .tile = schedule.tile,
      .operands = {{"image", input(0), Access::StoredRows, channels}},
      .integers = windowSizes(window, {{"channels", channels}, {"phases", phases}}),
  };
  const Reading reading = defineWalk(stage, window, schedule.algorithm, phases);
  const auto lines = static_cast<float>(y.taps * groups);
  const auto taps = static_cast<float>(x.taps);
  const float line = 30 + reading.instructions + taps * tap.instructions;
  const auto prologue = static_cast<float>(40 + 10 * schedule.tile);
  stage.operands[0].reads = lines * reading.fetches;
  if (schedule.parts == 1) stage.operands[0].reach = {y, x.input, x.output};
  const bool loopsOverChannels = tap.fetches == 4;  // A row of weights for each lane of a group.
  // A convolution has a fetch for each lane that it uses, and the other lanes take no register.
  const int lanes = tap.fetches == 3 ? 3 : 4;
  const int starts = loopsOverChannels ? reading.starts : 0;
  const auto held = static_cast<float>(4 * schedule.tile + lanes * reading.heldTexels + 2 * starts);
  stage.work = {lines * (reading.fetches + taps * tap.fetches), prologue + lines * line,
                prologue + line * static_cast<float>(reading.tapsInCode) / taps,
                held + 4 * tap.fetches + 12};
  return stage;
}

Operand weightsOperand(int columns, int alignment) {
  return {.name = "weights",
          .origin = input(1),
          .access = Access::StoredRows,
          .rowLength = columns,
          .alignment = alignment,
          .isFactor = true};
}

}  // namespace

std::vector<Named<int>> windowSizes(const Window& window,
                                    std::initializer_list<Named<int>> others) {
  const auto& [batch, y, x, channels] = window;
  std::vector<Named<int>> sizes{
      {"inputHeight", y.input},  {"inputWidth", x.input}, {"outputHeight", y.output},
      {"outputWidth", x.output}, {"tapsY", y.taps},       {"tapsX", x.taps},
      {"strideY", y.stride},     {"strideX", x.stride},   {"dilationY", y.dilation},
      {"dilationX", x.dilation}, {"paddingY", y.padding}, {"paddingX", x.padding},
  };
  sizes.insert(sizes.end(), others);
  return sizes;
}

Schedules schedules(const Convolution& primitive, const Context& context) {
  const auto& [window, columns] = primitive;
  Schedules all = windowSchedules(window, columns, std::max(window.channels / 4, 1), context);
  if (suitsWinograd(primitive, context)) {
    const int tile = tilesFor(ceilDivide(window.outputPixels(), 4), context)[0];
    all.push_back({Algorithm::Winograd, tile, 1, window.channels % 8 == 0 ? 2 : 1});
  }
  return all;
}

Stages build(const Convolution& primitive, const Schedule& schedule, const Context& context) {
  if (schedule.algorithm == Algorithm::Winograd) return winogradStages(primitive, schedule);
  const auto& [window, columns] = primitive;
  const auto [algorithm, tile, parts, unroll] = schedule;
  const int channels = window.channels;
  const auto lanes = static_cast<float>(std::min(channels, 4));
  const Work tap{lanes, lanes * static_cast<float>(4 * tile + 4)};
  Stage stage = windowStage({"product", "convolution"}, window, schedule, context.output, tap,
                            ceilDivide(ceilDivide(channels, 4), parts));
  stage.operands.push_back(weightsOperand(columns, channels % 4 == 0 ? 4 : 1));
  stage.defines.insert(stage.defines.end(), {{"SPLIT", text(parts > 1)},
                                             {"HAS_GROUPS", text(channels >= 4)},
                                             {"TAIL", text(channels % 4)}});
  if (parts > 1) {
    const int partRows = roundUp(window.outputPixels(), tile);
    stage.size = sizeOf({parts, partRows, columns});
    stage.integers.insert(stage.integers.end(), {{"partRows", partRows},
                                                 {"partGroups", ceilDivide(channels / 4, parts)}});
  }
  Stages stages{std::move(stage)};
  appendSumOfParts(stages, parts, 1, context.output);
  return stages;
}

Schedules schedules(const Depthwise& primitive, const Context& context) {
  return windowSchedules(primitive.window, primitive.window.channels, 1, context);
}

Stages build(const Depthwise& primitive, const Schedule& schedule, const Context& context) {
  const Work tap{1, static_cast<float>(4 * schedule.tile + 4)};
  Stage stage = windowStage({"depthwise"}, primitive.window, schedule, context.output, tap);
  stage.operands.push_back(weightsOperand(primitive.window.channels, 1));
  stage.isInlinable = schedule.tile == 1;
  return {stage};
}

Schedules schedules(const Pool& primitive, const Context& context) {
  return windowSchedules(primitive.window, primitive.window.channels, 1, context);
}

Stages build(const Pool& primitive, const Schedule& schedule, const Context& context) {
  const DType dtype = context.output.dtype;
  const bool isMax = primitive.kind == Pool::Kind::Max;
  const Work tap{0, static_cast<float>(6 * schedule.tile)};
  Stage stage = windowStage({"pool"}, primitive.window, schedule, context.output, tap);
  stage.defines.push_back({"AVERAGE", text(!isMax)});
  stage.integers.push_back(
      {"identityBits",
       toWord(identityOf(isMax ? Operator::Maximum : Operator::Add, dtype), dtype)});
  stage.isInlinable = schedule.tile == 1;
  return {stage};
}

}  // namespace texel::shader
