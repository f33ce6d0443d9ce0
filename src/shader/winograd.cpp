// Winograd's F(2x2, 3x3) takes 16 products where the definition takes 36, and two more passes.
#include "shader/lower.h"
#include "shader/tiling.h"

namespace texel::shader {
namespace {

int patchesOf(const Slide& slide) { return ceilDivide(slide.output, 2); }

}  // namespace

bool suitsWinograd(const Convolution& convolution, const Context& context) {
  const auto& [batch, y, x, channels] = convolution.window;
  const auto suits = [](const Slide& slide) {
    return slide.taps == 3 && slide.stride == 1 && slide.dilation == 1;
  };
  // What lies between the passes is four times the image, and must not be what exhausts memory.
  constexpr double mostElements = 1 << 24;
  const double elements =
      16.0 * batch * patchesOf(y) * patchesOf(x) * std::max(channels, convolution.outputChannels);
  return suits(y) && suits(x) && context.inputs[1].isConstant && channels % 4 == 0 &&
         leastParts(channels, 2) == 1 && elements <= mostElements;
}

Stages winogradStages(const Convolution& convolution, const Schedule& schedule) {
  const auto& [window, columns] = convolution;
  const auto& [batch, y, x, channels] = window;
  const int patches = roundUp(batch * patchesOf(y) * patchesOf(x), schedule.tile);
  const std::vector<Named<int>> sizes = windowSizes(window, {{"batch", batch},
                                                             {"channels", channels},
                                                             {"columns", columns},
                                                             {"patchesY", patchesOf(y)},
                                                             {"patchesX", patchesOf(x)},
                                                             {"paddedPatches", patches}});
  const Operand images{"images", input(0), Access::Texels, channels};
  Stage products = productStage({16, patches, channels, columns, false, false}, schedule,
                                resultOf(0), input(1), DType::Float32);
  products.operands[1].form = WeightForm::Winograd;
  return {{.files = {"winograd_input"},
           .form = Form::Texel,
           .size = 16 * patches * channels,
           .rowLength = channels,
           .operands = {images},
           .integers = sizes,
           .work = {4, 160, 160}},
          std::move(products),
          {.files = {"product", "winograd_output"},
           .form = Form::Texel,
           .size = window.outputPixels() * columns,
           .rowLength = columns,
           .operands = {{"products", resultOf(1), Access::Texels, columns},
                        images,
                        {"weights", input(1), Access::StoredRows, columns}},
           .integers = sizes,
           .work = {9, 200, 300},
           // By the definition, each tap takes five fetches for four channels.
           .mostFetches = 9 + 9 * 5 * static_cast<float>(channels) / 4}};
}

}  // namespace texel::shader
