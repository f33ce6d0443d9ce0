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

constexpr int termWords = windowsAtATime * wordsIn<Term>;

/// The terms of one tap in some windows. There must be `room` for a term from each.
std::span<const Term> termsOf(const Window& window, int tap, Range windows, Term* room) {
  const auto& [batch, y, x, channels] = window;
  const auto [first, last] = windows;
  const int tapY = tap / x.taps;
  const int tapX = tap % x.taps;
  std::size_t count = 0;
  for (int line = first / x.output; line * x.output < last; ++line) {
    const int row = line % y.output * y.stride + tapY * y.dilation - y.padding;
    if (row < 0 || row >= y.input) continue;
    const int lineStart = (line / y.output * y.input + row) * x.input;
    const int start = line * x.output;
    for (int i = std::max(first, start); i < std::min(last, start + x.output); ++i) {
      const int column = (i - start) * x.stride + tapX * x.dilation - x.padding;
      if (column >= 0 && column < x.input) room[count++] = {lineStart + column, i};
    }
  }
  return {room, count};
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
void addDense(const TapSum& sum, Range channels) {
  for (int channel = channels.first; channel < channels.end; channel += Rows) {
    int column = 0;
    for (; column + 8 <= sum.columns; column += 8) {
      addBlock<Floats, Rows, 2>(sum, channel, column);
    }
    for (; column < sum.columns; ++column) addBlock<float, Rows, 1>(sum, channel, column);
  }
}

void addByChannel(const TapSum& sum, const int* winners, float* partial) {
  std::fill_n(partial, sum.channels, 0.0F);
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

void addTasks(const FilterGradient& primitive, Operands& operands) {
  const Window& window = primitive.window;
  const int columns = primitive.outputChannels;
  const int taps = window.y.taps * window.x.taps;
  const int tapSize = operands.size() / taps;
  const bool isDense = primitive.kind == FilterGradient::Kind::Dense;
  const int* winners =
      primitive.kind == FilterGradient::Kind::Winners ? operands.input(0) : nullptr;
  const TapSum whole{{},
                     operands.input<float>(0),
                     operands.input<float>(1),
                     operands.output<float>(),
                     window.channels,
                     columns};
  // A unit is a tap, or some of its channels.
  const int unitChannels = isDense ? roundUp(ceilDivide(blockSize, columns), 4) : window.channels;
  const int unitsPerTap = ceilDivide(window.channels, unitChannels);
  const auto addUnit = [=, &window](int unit, Range windows, Word* scratch) {
    TapSum sum = whole;
    sum.terms = termsOf(window, unit / unitsPerTap, windows, reinterpret_cast<Term*>(scratch));
    sum.out += unit / unitsPerTap * tapSize;
    if (!isDense) return addByChannel(sum, winners, reinterpret_cast<float*>(scratch + termWords));
    const int first = unit % unitsPerTap * unitChannels;
    const Range channels{first, std::min(first + unitChannels, window.channels)};
    window.channels % 4 == 0 ? addDense<4>(sum, channels) : addDense<1>(sum, channels);
  };
  operands.clear();
  for (int first = 0; first < window.outputPixels(); first += windowsAtATime) {
    const Range windows{first, std::min(first + windowsAtATime, window.outputPixels())};
    operands.work.add({.units = taps * unitsPerTap,
                       .nanoseconds = 0.1 * windows.size() * tapSize / unitsPerTap,
                       .scratchWords = termWords + window.channels,
                       .run = [=](Range units, Word* scratch) {
                         for (int unit = units.first; unit < units.end; ++unit) {
                           addUnit(unit, windows, scratch);
                         }
                       }});
  }
}

}  // namespace texel::host
