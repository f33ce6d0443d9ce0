// Between the first stage and the last, each texel holds the same point of two signals. The two
// share every address and every root of unity, whatever the length.
#include "core/text.h"
#include "shader/lower.h"

namespace texel::shader {
namespace {

/// A larger radix saves passes, but costs each point as many fetches.
constexpr int preferredRadix = 8;

int radixFor(int length) {
  int radix = preferredRadix;
  while (length % radix != 0) --radix;
  if (radix > 1) return radix;
  for (radix = preferredRadix + 1; length % radix != 0;) ++radix;
  return radix;
}

/// Adds a stage that gives `pairs` pairs of signals, from those of the stage before it.
Stage& appendStage(Stages& stages, const char* file, int pairs, int workLength) {
  Stage stage{.files = {file},
              .form = Form::Texel,
              .size = pairs * workLength * 4,
              .rowLength = 4,
              .operands = {{"points", lastOf(stages), Access::Texels, 4}},
              .integers = {{"workLength", workLength}}};
  return stages.emplace_back(std::move(stage));
}

void appendTransform(Stages& stages, int pairs, int workLength) {
  for (int span = 1; span < workLength;) {
    const int radix = radixFor(workLength / span);
    Stage& stage = appendStage(stages, "fourier_step", pairs, workLength);
    stage.integers.push_back({"radix", radix});
    stage.integers.push_back({"span", span});
    stage.integers.push_back({"stride", workLength / radix});
    stage.work = loopOf(radix, 1, 40);
    span *= radix;
  }
}

}  // namespace

Stages build(const Fourier& primitive, const Context& context) {
  const auto [batch, length, workLength] = primitive;
  const bool isConvolution = primitive.isConvolution();
  const int pairs = ceilDivide(batch, 2);
  // A convolution's filter is transformed as one more pair, which takes no table and no pass.
  const int firstPairs = isConvolution ? pairs + 1 : pairs;
  const std::vector<Named<std::string>> defines{{"CONVOLUTION", text(isConvolution)}};
  const std::vector<Named<int>> sizes{
      {"batch", batch}, {"pairs", pairs}, {"signalLength", length}, {"workLength", workLength}};

  Stages stages{{.files = {"fourier_pack"},
                 .form = Form::Texel,
                 .size = firstPairs * workLength * 4,
                 .rowLength = 4,
                 .operands = {{"real", input(0)}, {"imaginary", input(1)}},
                 .defines = defines,
                 .integers = sizes,
                 .work = {4, 140, 140}}};
  appendTransform(stages, firstPairs, workLength);
  if (isConvolution) {
    appendStage(stages, "fourier_filter", pairs, workLength).integers = sizes;
    appendTransform(stages, pairs, workLength);
  }
  stages.push_back({.files = {"fourier_unpack"},
                    .size = context.output.size,
                    .operands = {{"points", lastOf(stages), Access::Texels, 4}},
                    .defines = defines,
                    .integers = sizes});
  return stages;
}

}  // namespace texel::shader
