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

/// An input collects the outputs that lie from this far before it until the next input.
int reachOf(const ResizeGradient& gradient) {
  return gradient.interpolation == Interpolation::Bilinear ? gradient.axis.unit - 1 : 0;
}

int stepsOf(const ResizeGradient& gradient) {
  return ceilDivide(reachOf(gradient) + gradient.axis.unit, gradient.axis.step);
}

}  // namespace

Stages build(const Resize& primitive, const Context& context) {
  const auto& [y, x, channels, interpolation] = primitive;
  Stage stage = samplingStage("resize", channels, interpolation, context);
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
