#include <algorithm>

#include "shader/lower.h"

namespace texel::shader {

Stages build(const Export& /*primitive*/, const Context& context) {
  return {{.files = {"export"},
           .form = Form::Texel,
           .size = context.output.size,
           .rowLength = 4,
           .operands = {{"x", input(0), Access::FusedTexels, 4}}}};
}

Stages build(const Iota& /*primitive*/, const Context& context) {
  return {
      {.files = {"iota"}, .dtype = DType::Int32, .size = context.output.size, .work = {0, 1, 1}}};
}

Stages build(const Concat& primitive, const Context& context) {
  constexpr const char* names[] = {"x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7"};
  constexpr const char* ends[] = {"end0", "end1", "end2", "end3", "end4", "end5", "end6", "end7"};
  const int count = static_cast<int>(context.inputs.size());
  const int width = context.output.size / primitive.rows;
  const auto widthOf = [&](const Value& value) { return value.size / primitive.rows; };
  const auto allMultiplesOf = [&](std::span<const Value> values, int unit) {
    return std::ranges::all_of(values, [&](const Value& x) { return widthOf(x) % unit == 0; });
  };

  // Whole texels are copied where the parts meet between rows, or between texels of one row.
  const int rowLength = context.output.rowLength;
  const bool byRows = allMultiplesOf(context.inputs, rowLength);
  const bool byTexels = !byRows && width == rowLength &&
                        allMultiplesOf(std::span(context.inputs).first(count - 1), 4);
  const int unit = byRows ? rowLength : byTexels ? 4 : 1;
  const bool byElements = !byRows && !byTexels;
  Stage stage{
      .files = {"concat"},
      .form = byElements ? Form::Element : Form::Texel,
      .dtype = context.output.dtype,
      .size = context.output.size,
      .rowLength = byElements ? 0 : rowLength,
      .defines = {{"PARTS", std::to_string(count)},
                  {byRows     ? "BY_ROWS"
                   : byTexels ? "BY_TEXELS"
                              : "BY_ELEMENTS",
                   ""}},
      .integers = {{"width", ceilDivide(width, unit)}},
      .work = {1, 30 + 10.0F * static_cast<float>(count), 20.0F * static_cast<float>(count)},
      .sharing = primitive.grows ? Sharing::WithItsLike : Sharing::None,
      .isInlinable = !byElements && !primitive.grows};
  for (int i = 0, end = 0; i < count; ++i) {
    const int partWidth = widthOf(context.inputs[i]);
    end += ceilDivide(partWidth, unit);
    stage.integers.push_back({ends[i], end});
    stage.operands.push_back({names[i], input(i), byElements ? Access::Elements : Access::Texels,
                              byRows ? rowLength : partWidth});
  }
  return {stage};
}

}  // namespace texel::shader
