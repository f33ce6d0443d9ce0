#include <algorithm>
#include <utility>

#include "host/loops.h"
#include "host/loops/product.h"
#include "host/loops/simd.h"

namespace texel::host {
namespace {

/// A convolution's windows as rows. With no dilation, the taps along an image row are one run.
class Windows {
 public:
  Windows(const Window& window, const float* images, Work& work)
      : window_(window),
        images_(images),
        tapsPerRun_(window.x.dilation == 1 ? window.x.taps : 1),
        runs_(window.y.taps * window.x.taps / tapsPerRun_),
        zeros_(work.allocate<float>(tapsPerRun_ * window.channels)) {
    std::ranges::fill(zeros_, 0.0F);
  }

  [[nodiscard]] Rows rows() const {
    return {runs_, static_cast<int>(zeros_.size()), true,
            [*this](Range pixels, const float** starts, float* spare) {
              locate(pixels.first, pixels.size(), starts, spare);
            }};
  }

 private:
  void locate(int first, int count, const float** starts, float* spare) const {
    const auto [batch, y, x, channels] = window_;
    while (count > 0) {
      const int line = first / x.output;
      const int pixels = std::min(count, x.output - first % x.output);
      const int left = first % x.output * x.stride - x.padding;
      for (int tapY = 0, run = 0; tapY < y.taps; ++tapY) {
        const int row = line % y.output * y.stride - y.padding + tapY * y.dilation;
        const float* imageRow =
            row >= 0 && row < y.input
                ? images_ + (line / y.output * y.input + row) * x.input * channels
                : nullptr;
        for (int tapX = 0; tapX < x.taps; tapX += tapsPerRun_, ++run) {
          locateRuns(imageRow, left + tapX * x.dilation, pixels, starts + run, spare);
        }
      }
      starts += pixels * runs_;
      first += pixels;
      count -= pixels;
    }
  }

  /// Finds the same run of neighbouring windows, of which the first has it from `column` on.
  void locateRuns(const float* imageRow, int column, int pixels, const float** start,
                  float*& spare) const {
    const int runs = runs_;
    const int stride = window_.x.stride;
    const int channels = window_.channels;
    const auto countBefore = [&](int limit) {
      return imageRow ? std::clamp(ceilDivide(limit - column, stride), 0, pixels) : 0;
    };
    const int firstInside = countBefore(0);
    const int endInside = countBefore(window_.x.input - tapsPerRun_ + 1);
    int i = 0;
    for (; i < firstInside; ++i) start[i * runs] = paddedRun(imageRow, column + i * stride, spare);
    TEXEL_AS_WRITTEN
    for (; i < endInside; ++i) start[i * runs] = imageRow + (column + i * stride) * channels;
    for (; i < pixels; ++i) start[i * runs] = paddedRun(imageRow, column + i * stride, spare);
  }

  /// A run with taps outside the image. One that has others inside is copied to `spare`.
  [[gnu::noinline]] const float* paddedRun(const float* imageRow, int column, float*& spare) const {
    const int low = std::max(column, 0);
    const int high = std::min(column + tapsPerRun_, window_.x.input);
    if (!imageRow || low >= high) return zeros_.data();
    const int channels = window_.channels;
    Word* run = reinterpret_cast<Word*>(spare);
    fillWords(0, tapsPerRun_ * channels, run);
    copyWords(reinterpret_cast<const Word*>(imageRow) + low * channels, (high - low) * channels,
              run + (low - column) * channels);
    return std::exchange(spare, spare + zeros_.size());
  }

  Window window_;
  const float* images_;
  int tapsPerRun_;
  int runs_;
  std::span<float> zeros_;
};

}  // namespace

void addTasks(const Convolution& primitive, Operands& operands) {
  const Rows rows = Windows(primitive.window, operands.input<float>(0), operands.work).rows();
  const Matrices filter{1, rows.runs * rows.length, primitive.outputChannels, false};
  addProduct(rows, panelsOf(operands.inputs[1], filter, operands.work), filter, operands);
}

}  // namespace texel::host
