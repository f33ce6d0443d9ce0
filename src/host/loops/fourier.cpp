// Works in float64, so that the only error worth the name is the rounding of the result.
#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>
#include <optional>

#include "host/loops.h"

namespace texel::host {
namespace {

/// std::complex checks every product for NaN, in a call that keeps loops from being vectorised.
struct Complex {
  double real = 0;
  double imaginary = 0;

  Complex operator+(Complex z) const { return {real + z.real, imaginary + z.imaginary}; }
  Complex operator-(Complex z) const { return {real - z.real, imaginary - z.imaginary}; }
  Complex operator*(Complex z) const {
    return {real * z.real - imaginary * z.imaginary, real * z.imaginary + imaginary * z.real};
  }
  [[nodiscard]] Complex conjugate() const { return {real, -imaginary}; }
};

using Signal = std::vector<Complex>;

/// exp(-2 pi i turn / period), which is exact at whole quarters of the circle.
Complex unitRoot(std::int64_t turn, int period) {
  constexpr Complex quarters[] = {{1, 0}, {0, -1}, {-1, 0}, {0, 1}};
  const double angle = std::numbers::pi / 2 * static_cast<double>(4 * turn % period) / period;
  return quarters[4 * turn / period % 4] * Complex{std::cos(angle), -std::sin(angle)};
}

/// Stockham's algorithm for one length, with a step for each prime factor.
class Transform {
 public:
  explicit Transform(int length) : length_(length), roots_(length), spare_(length) {
    for (int k = 0; k <= length / 2; ++k) roots_[k] = unitRoot(k, length);
    for (int k = length / 2 + 1; k < length; ++k) roots_[k] = roots_[length - k].conjugate();
  }

  void operator()(Signal& signal) {
    for (int span = 1, radix = 2; span < length_; span *= radix) {
      while (length_ / span % radix != 0) ++radix;
      radix == 2 ? joinPairs(signal, span) : join(signal, span, radix);
      signal.swap(spare_);
    }
  }

 private:
  /// Joins spectra of `span` points, `radix` at a time, into `spare_`.
  void join(const Signal& in, int span, int radix) {
    const int stride = length_ / radix;
    const int groups = stride / span;
    Complex* out = spare_.data();
    for (int group = 0; group < groups; ++group) {
      for (int k = 0; k < span * radix; ++k) {
        const Complex* terms = &in[group * span + k % span];
        Complex sum = terms[0];
        for (int j = 1, turn = 0; j < radix; ++j) {
          turn += k * groups;
          if (turn >= length_) turn -= length_;
          sum = sum + terms[j * stride] * roots_[turn];
        }
        *out++ = sum;
      }
    }
  }

  /// As `join` with a radix of 2, where two results share one product.
  void joinPairs(const Signal& in, int span) {
    const int stride = length_ / 2;
    const int groups = stride / span;
    for (int group = 0; group < groups; ++group) {
      const Complex* terms = &in[group * span];
      Complex* out = &spare_[2 * group * span];
      for (int k = 0; k < span; ++k) {
        const Complex even = terms[k];
        const Complex odd = terms[k + stride] * roots_[k * groups];
        out[k] = even + odd;
        out[k + span] = even - odd;
      }
    }
  }

  int length_;
  Signal roots_;
  Signal spare_;
};

/// The transform of `length` points, by way of a longer one; see `Fourier`.
class ChirpTransform {
 public:
  ChirpTransform(int length, int workLength, Transform& transform)
      : transform_(&transform), chirp_(length), filter_(workLength) {
    for (int k = 0; k < length; ++k) {
      chirp_[k] = unitRoot(std::int64_t{k} * k, 2 * length);
      filter_[k] = chirp_[k].conjugate() * Complex{1.0 / workLength};
      if (k > 0) filter_[workLength - k] = filter_[k];
    }
    transform(filter_);
  }

  /// Between two conjugations, the forward transform serves as the inverse.
  void operator()(Signal& signal) const {
    for (std::size_t k = 0; k < signal.size(); ++k) {
      signal[k] = k < chirp_.size() ? signal[k] * chirp_[k] : Complex{};
    }
    (*transform_)(signal);
    for (std::size_t k = 0; k < signal.size(); ++k) {
      signal[k] = (signal[k] * filter_[k]).conjugate();
    }
    (*transform_)(signal);
    for (std::size_t k = 0; k < chirp_.size(); ++k) signal[k] = signal[k].conjugate() * chirp_[k];
  }

 private:
  Transform* transform_;
  Signal chirp_;
  Signal filter_;
};

/// Transforms signals, one at a time.
class Spectra {
 public:
  explicit Spectra(const Fourier& fourier)
      : length_(fourier.length), transform_(fourier.workLength), signal_(fourier.workLength) {
    if (fourier.isConvolution()) convolution_.emplace(length_, fourier.workLength, transform_);
  }
  Spectra(const Spectra&) = delete;
  Spectra& operator=(const Spectra&) = delete;

  void compute(const float* real, const float* imaginary, float* outReal, float* outImaginary) {
    for (int k = 0; k < length_; ++k) signal_[k] = {real[k], imaginary[k]};
    convolution_ ? (*convolution_)(signal_) : transform_(signal_);
    for (int k = 0; k < length_; ++k) {
      outReal[k] = static_cast<float>(signal_[k].real);
      outImaginary[k] = static_cast<float>(signal_[k].imaginary);
    }
  }

 private:
  int length_;
  Transform transform_;
  std::optional<ChirpTransform> convolution_;
  Signal signal_;
};

}  // namespace

void addTasks(const Fourier& primitive, Operands& operands) {
  const int length = primitive.length;
  const int partSize = primitive.batch * length;
  const float* real = operands.input<float>(0);
  const float* imaginary = operands.input<float>(1);
  float* out = operands.output<float>();
  const auto spectra = std::make_shared<Spectra>(primitive);
  operands.work.add({.units = primitive.batch,
                     .nanoseconds = 16.0 * primitive.workLength,
                     .isSerial = true,
                     .run = [=](Range signals, Word* /*scratch*/) {
                       for (int at = signals.first * length; at < signals.end * length;
                            at += length) {
                         spectra->compute(real + at, imaginary + at, out + at, out + partSize + at);
                       }
                     }});
}

}  // namespace texel::host
