#include "core/text.h"
#include "shader/lower.h"

namespace texel::shader {

Stages build(const Peak& primitive, const Context& context) {
  constexpr const char* results[] = {"GIVES_VALUE", "GIVES_PIXEL", "GIVES_LABEL"};
  const int channels = primitive.window.channels;
  const bool isFloat = context.inputs[0].dtype == DType::Float32;
  Stage stage{
      .files = {"peak"},
      .form = Form::Texel,
      .dtype = context.output.dtype,
      .size = context.output.size,
      .rowLength = channels,
      .operands = {{"image", input(0), Access::StoredRows, channels}},
      .defines = {{results[static_cast<int>(primitive.result)], ""},
                  {"ADDS_FILTER", text(bool{primitive.addsFilter})},
                  {"FLOATS", text(isFloat)}},
      .integers = windowSizes(primitive.window, {{"lastWins", primitive.tie == Tie::Last ? 1 : 0}}),
      .work = loopOf(primitive.window.y.taps * primitive.window.x.taps, 2, 50),
  };
  if (context.inputs.size() > 1) {
    stage.operands.push_back({"second", input(1), Access::StoredRows, channels});
  }
  return {stage};
}

}  // namespace texel::shader
