// Sums run over a batch of windows at a time, so that a block of the result stays in registers
// while the images and dy stay in the cache. That also keeps long sums from losing digits.
#include <algorithm>

#include "host/loops.h"
#include "host/loops/simd.h"

namespace texel::host {
namespace {

constexpr int windowsAtATime = 256;

/// One term of a tap's sum: a pixel of the images, and the window that has the tap there.
struct Term {
  int pixel;
  int window;
};

/// The terms of one tap in windows `first` up to, but without, `last`.
void findTerms(const Window& window, int tapY, int tapX, int first, int last,
               std::vector<Term>& terms) {
  const auto& [batch, y, x, channels] = window;
  terms.clear();
  for (int line = first / x.output; line * x.output < last; ++line) {
    const int row = line % y.output * y.stride + tapY * y.dilation - y.padding;
    if (row < 0 || row >= y.input) continue;
    const int lineStart = (line / y.output * y.input + row) * x.input;
    const int start = line * x.output;
    for (int i = std::max(first, start); i < std::min(last, start + x.output); ++i) {
      const int column = (i - start) * x.stride + tapX * x.dilation - x.padding;
      if (column >= 0 && column < x.input) terms.push_back({lineStart + column, i});
    }
  }
}

/// What one tap's sum reads, and where it goes.
struct TapSum {
  std::span<const Term> terms;
  const float* images;
  const float* dy;
  float* out;
  int channels;
  int columns;
};

/// Adds to `Rows` channels by `Count` lanes or vectors of lanes.
template <typename Lanes, int Rows, int Count>
void addBlock(const TapSum& sum, int channel, int column) {
  constexpr int lanes = countOf<Lanes>;
  Lanes block[Rows][Count] = {};
  for (const Term& term : sum.terms) {
    const float* inputs = sum.images + term.pixel * sum.channels + channel;
    const float* dy = sum.dy + term.window * sum.columns + column;
    TEXEL_UNROLL
    for (int i = 0; i < Rows; ++i) {
      TEXEL_UNROLL
      for (int j = 0; j < Count; ++j) block[i][j] += load<Lanes>(dy + lanes * j) * inputs[i];
    }
  }
  TEXEL_UNROLL
  for (int i = 0; i < Rows; ++i) {
    float* out = sum.out + (channel + i) * sum.columns + column;
    TEXEL_UNROLL
    for (int j = 0; j < Count; ++j) {
      store(out + lanes * j, load<Lanes>(out + lanes * j) + block[i][j]);
    }
  }
}

template <int Rows>
void addDense(const TapSum& sum) {
  for (int channel = 0; channel < sum.channels; channel += Rows) {
    int column = 0;
    for (; column + 8 <= sum.columns; column += 8) {
      addBlock<Floats, Rows, 2>(sum, channel, column);
    }
    for (; column < sum.columns; ++column) addBlock<float, Rows, 1>(sum, channel, column);
  }
}

void addByChannel(const TapSum& sum, const int* winners, std::span<float> partial) {
  std::ranges::fill(partial, 0.0F);
  for (const auto [pixel, window] : sum.terms) {
    const float* dy = sum.dy + window * sum.channels;
    if (winners) {
      const int* winner = winners + window * sum.channels;
      TEXEL_VECTORIZE
      for (int c = 0; c < sum.channels; ++c) partial[c] += winner[c] == pixel ? dy[c] : 0;
    } else {
      const float* inputs = sum.images + pixel * sum.channels;
      TEXEL_VECTORIZE
      for (int c = 0; c < sum.channels; ++c) partial[c] += inputs[c] * dy[c];
    }
  }
  TEXEL_VECTORIZE
  for (int c = 0; c < sum.channels; ++c) sum.out[c] += partial[c];
}

}  // namespace

void run(const FilterGradient& primitive, const Operands& operands) {
  const auto& [window, columns, kind] = primitive;
  const std::span<float> filter = operands.output<float>();
  const int taps = window.y.taps * window.x.taps;
  const int tapSize = static_cast<int>(filter.size()) / taps;
  const int* winners = kind == FilterGradient::Kind::Winners ? operands.input(0).data() : nullptr;
  std::vector<Term> terms;
  std::vector<float> partial(window.channels);
  std::ranges::fill(filter, 0.0F);
  for (int first = 0; first < window.outputPixels(); first += windowsAtATime) {
    const int last = std::min(first + windowsAtATime, window.outputPixels());
    for (int tap = 0; tap < taps; ++tap) {
      findTerms(window, tap / window.x.taps, tap % window.x.taps, first, last, terms);
      const TapSum sum{terms,
                       operands.input<float>(0).data(),
                       operands.input<float>(1).data(),
                       &filter[tap * tapSize],
                       window.channels,
                       columns};
      if (kind != FilterGradient::Kind::Dense) {
        addByChannel(sum, winners, partial);
      } else if (window.channels % 4 == 0) {
        addDense<4>(sum);
      } else {
        addDense<1>(sum);
      }
    }
  }
}

}  // namespace texel::host
