#include <catch2/catch_test_macros.hpp>
#include <numeric>

#include "graph/convolution.h"
#include "graph/elementwise.h"
#include "graph/peak.h"
#include "graph/volume.h"
#include "graph/window_gradient.h"
#include "shader/reach.h"
#include "support.h"

namespace texel::test {
namespace {

std::size_t passes(const Tensor& tensor) {
  return planOf(tensor, optionsFor("software")).program.passes.size();
}

double dot(const Tensor& a, const Tensor& b) {
  const std::vector<double> values = valuesOf(a);
  return std::inner_product(values.begin(), values.end(), valuesOf(b).begin(), 0.0);
}

}  // namespace

// A linear map and its gradient are adjoint: dy . f(x) = gradient(dy) . x.
TEST_CASE("the gradients of convolutions are their adjoints") {
  for (const Slide& slide : {Slide{7, 7, 3, 1, 1, 1}, Slide{9, 4, 3, 2, 3, 2}, Slide{8, 3, 2, 3}}) {
    const Tensor x = sample({2, slide.input, slide.input, 3});
    const Tensor filter = sample({slide.taps, slide.taps, 3, 9});
    const Tensor dy = sample({2, slide.output, slide.output, 9});
    const double dense = dot(convolve(x, filter, slide, slide), dy);
    CHECK(dot(convolutionInputGradient(dy, filter, slide, slide), x) == dense);
    CHECK(dot(convolutionFilterGradient(x, dy, slide, slide), filter) == dense);

    const Tensor wide = sample({2, slide.output, slide.output, 27});
    const double depthwise = dot(convolveDepthwise(x, filter, slide, slide), wide);
    CHECK(dot(depthwiseInputGradient(wide, filter, slide, slide), x) == depthwise);
    CHECK(dot(depthwiseFilterGradient(x, wide, slide, slide), filter) == depthwise);
  }
}

TEST_CASE("the gradients of a convolution of volumes are its adjoints") {
  const VolumeSlides slides{{5, 3, 3, 2, 1, 1}, {4, 3, 2}, {6, 2, 2, 3, 2}};
  const Tensor x = sample({2, 5, 4, 6, 3});
  const Tensor filter = sample({3, 2, 2, 3, 5});
  const Tensor dy = sample({2, 3, 3, 2, 5});
  const double expected = dot(convolveVolumes(x, filter, slides), dy);
  CHECK(dot(volumeInputGradient(dy, filter, slides), x) == expected);
  CHECK(dot(volumeFilterGradient(x, dy, slides), filter) == expected);
}

TEST_CASE("a transposed convolution and its bias take two passes at any stride") {
  for (const int stride : {2, 3, 8}) {
    const Slide slide{6 * stride, 6, 2 * stride, stride, 1, stride / 2};
    const Tensor filter = sample({slide.taps, slide.taps, 4, 8});
    CHECK(passes(convolutionInputGradient(sample({1, 6, 6, 8}), filter, slide, slide) +
                 sample({4})) == 2);
  }
}

TEST_CASE("a transposed convolution makes very large patches in several goes") {
  const Slide slide{512, 256, 16, 2, 1, 7};
  const Tensor dy = sample({1, 256, 256, 1});
  const Tensor dx = convolutionInputGradient(dy, sample({16, 16, 4, 1}), slide, slide);
  CHECK(passes(dx) == 4);
}

TEST_CASE("a filter gradient splits a long sum") {
  const auto passesFor = [](int size) {
    const Slide slide{size, size, 3, 1, 1, 1};
    const Tensor x = sample({1, size, size, 8});
    return passes(convolutionFilterGradient(x, x, slide, slide));
  };
  CHECK(passesFor(8) == 1);
  CHECK(passesFor(128) == 2);
}

TEST_CASE("a max pool's gradient takes two passes, with what follows it") {
  const Slide slide{8, 4, 2, 2};
  const Tensor x = sample({2, 8, 8, 4});
  const Tensor winners = poolWinners(x, slide, slide, Tie::First);
  CHECK(passes(peakInputGradient(winners, sample({2, 4, 4, 4}), slide, slide) * x) == 2);
}

TEST_CASE("a window's reach is the lines under its taps, within each image") {
  // Images of 8 lines by 5 pixels, and 3 taps in strides of 2 from one line above.
  const shader::Reach reach{{8, 4, 3, 2, 1, 1}, 5, 3};
  const auto linesFor = [&](int first, int end) {
    const Rows rows = reach.from({first * 3, end * 3});
    return std::pair{rows.first / 5, rows.end / 5};
  };
  CHECK(linesFor(0, 1) == std::pair{0, 2});
  CHECK(linesFor(1, 3) == std::pair{1, 6});
  CHECK(linesFor(3, 5) == std::pair{5, 10});
  CHECK(linesFor(4, 5) == std::pair{8, 10});
}

}  // namespace texel::test
