#include "core/text.h"
#include "shader/lower.h"
#include "shader/tiling.h"

namespace texel::shader {
namespace {

/// A stage that samples images with glsl/sample.glsl, at the places that `file` gives.
Stage samplingStage(const char* file, int channels, Interpolation interpolation,
                    const Context& context) {
  const bool isBilinear = interpolation == Interpolation::Bilinear;
  // Elementwise work, such as the cast of a camera's frame, is not stored just to be read once.
  const bool readsOnce = context.output.size * (isBilinear ? 2 : 1) <= context.inputs[0].size;
  // A texel for each pixel would leave three lanes of a mask's four unused.
  const bool isMask = channels == 1;
  return {
      .files = {file, "sample"},
      .form = isMask ? Form::Element : Form::Texel,
      .dtype = context.output.dtype,
      .size = context.output.size,
      .rowLength = isMask ? 0 : channels,
      .operands = {{"images", input(0), readsOnce ? Access::FusedTexels : Access::Texels,
                    channels}},
      .defines = {{"BILINEAR", text(isBilinear)}, {"ONE_CHANNEL", text(isMask)}},
      .work = isBilinear ? Work{4, 200, 200} : Work{1, 110, 110},
      .isInlinable = !isMask,
  };
}

/// Whether every tile of a line lies between its inputs in the same way.
bool repeatsInTiles(const Stretch& x, int tile) {
  const auto [input, output, step, start, unit] = x;
  return step > 0 && unit > step && unit % step == 0 && tile % (unit / step) == 0 &&
         output % tile == 0 && output == input * (unit / step) && 2 * start % step == 0;
}

Stage upsamplingStage(const Resize& resize, int tile, const Context& context) {
  const int factor = resize.x.unit / resize.x.step;
  const int lead = resize.x.start < 0 ? 1 : 0;
  const int firstPlace = 2 * (resize.x.start + lead * resize.x.unit) / resize.x.step;
  const int span = (2 * (tile - 1) + firstPlace) / (2 * factor) + 2;
  const auto fetches = static_cast<float>(2 * span);
  // From the listings of Mesa's compiler for Apple's M1.
  const float instructions = 70 + 22 * fetches + 10 * static_cast<float>(tile);
  return {
      .files = {"resize", "upsample"},
      .form = Form::Tile,
      .size = context.output.size,
      .rowLength = resize.channels,
      .tile = tile,
      .operands = {{"images", input(0), Access::Texels, resize.channels}},
      .defines = {{"FACTOR", text(factor)},
                  {"LEAD", text(lead)},
                  {"FIRST_PLACE", text(firstPlace)},
                  {"SPAN", text(span)},
                  {"FOR_SPAN(body)", unrolledLoop("j", span)}},
      .work = {fetches, instructions, instructions,
               4 * std::max(fetches, static_cast<float>(tile)) + 16},
  };
}

/// An input collects the outputs that lie from this far before it until the next input.
int reachOf(const ResizeGradient& gradient) {
  return gradient.interpolation == Interpolation::Bilinear ? gradient.axis.unit - 1 : 0;
}

int stepsOf(const ResizeGradient& gradient) {
  return ceilDivide(reachOf(gradient) + gradient.axis.unit, gradient.axis.step);
}

}  // namespace

Schedules schedules(const Resize& primitive, const Context& context) {
  const auto& [y, x, channels, interpolation] = primitive;
  Schedules all{Schedule{}};
  if (interpolation != Interpolation::Bilinear || channels == 1) return all;
  for (const int tile : tilesFor(x.output, context)) {
    if (repeatsInTiles(x, tile)) all.push_back({Algorithm::Span, tile});
  }
  return all;
}

Stages build(const Resize& primitive, const Schedule& schedule, const Context& context) {
  const auto& [y, x, channels, interpolation] = primitive;
  Stage stage = schedule.algorithm == Algorithm::Span
                    ? upsamplingStage(primitive, schedule.tile, context)
                    : samplingStage("resize", channels, interpolation, context);
  stage.integers = {{"inputWidth", x.input},    {"inputHeight", y.input}, {"outputWidth", x.output},
                    {"outputHeight", y.output}, {"stepX", x.step},        {"stepY", y.step},
                    {"startX", x.start},        {"startY", y.start},      {"unitX", x.unit},
                    {"unitY", y.unit}};
  return {stage};
}

Stages build(const Warp& primitive, const Context& context) {
  const int channels = primitive.channels;
  Stage stage = samplingStage("warp", channels, primitive.interpolation, context);
  stage.integers = {{"inputWidth", primitive.inputWidth},
                    {"inputHeight", primitive.inputHeight},
                    {"outputWidth", primitive.outputWidth},
                    {"outputHeight", primitive.outputHeight},
                    {"batch", primitive.batch}};
  stage.operands.push_back({"surroundings", input(1), Access::Texels, channels});
  if (primitive.mapping == Warp::Mapping::Rotation) {
    stage.defines.push_back({"ROTATION", ""});
    for (int index = 2; const char* name : {"cosine", "sine", "centerX", "centerY"}) {
      stage.operands.push_back({name, input(index++)});
    }
  } else if (primitive.mapping == Warp::Mapping::Projection) {
    constexpr const char* borders[] = {"CONSTANT", "REFLECT", "WRAP", "NEAREST"};
    stage.defines.push_back({"PROJECTION", ""});
    stage.defines.push_back({borders[static_cast<int>(primitive.border)], ""});
    stage.operands.push_back({"matrices", input(2), Access::Texels, 8});
  } else {
    stage.defines.push_back({"BOXES", ""});
    stage.operands.push_back({"boxes", input(2), Access::Texels, 4});
    stage.operands.push_back({"imageIndices", input(3)});
  }
  return {stage};
}

Schedules schedules(const ResizeGradient& primitive, const Context& context) {
  const int fragments = primitive.outer * primitive.axis.input * ceilDivide(primitive.inner, 4);
  Schedules all;
  addSplits(all, {}, fragments, stepsOf(primitive), context);
  return all;
}

Stages build(const ResizeGradient& primitive, const Schedule& schedule, const Context& context) {
  const auto& [outer, axis, inner, interpolation] = primitive;
  const int stored = context.inputs[0].rowLength;
  const int rowLength = inner % stored == 0 ? stored : inner;
  const int sums = outer * axis.input;
  const int parts = schedule.parts;
  const int partSteps = ceilDivide(stepsOf(primitive), parts);
  Stages stages{{
      .files = {"resize_gradient"},
      .form = Form::Texel,
      .size = sums * parts * inner,
      .rowLength = rowLength,
      .operands = {{"dy", input(0), Access::FusedTexels, rowLength}},
      .defines = {{"BILINEAR", text(interpolation == Interpolation::Bilinear)}},
      .integers = {{"inputs", axis.input},
                   {"outputs", axis.output},
                   {"stride", axis.step},
                   {"start", axis.start},
                   {"unit", axis.unit},
                   {"reach", reachOf(primitive)},
                   {"stepRows", inner / rowLength},
                   {"parts", parts},
                   {"partSteps", partSteps}},
      .work = loopOf(partSteps, 1, 40),
  }};
  if (parts > 1) {
    const Value partials{DType::Float32, stages[0].size, rowLength};
    appendReduction(stages, {Operator::Add, sums, parts, inner}, resultOf(0), partials);
  }
  return stages;
}

}  // namespace texel::shader
