#include "graph/fourier.h"

#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <numbers>
#include <set>

#include "support.h"

namespace texel::test {

TEST_CASE("the Fourier transform of every short length meets its definition") {
  for (int length = 1; length <= 140; ++length) {
    const Tensor signal = sample({length});
    const Tensor spectrum = fourierTransform(signal);
    const std::vector<double> x = valuesOf(signal);
    std::vector<double> real = valuesOf(realPart(spectrum));
    std::vector<double> imaginary = valuesOf(imaginaryPart(spectrum));
    double error = 0;
    for (int k = 0; k < length; ++k) {
      for (int j = 0; j < length; ++j) {
        const double angle = -2 * std::numbers::pi * j * k / length;
        real[k] -= x[j] * std::cos(angle);
        imaginary[k] -= x[j] * std::sin(angle);
      }
      error = std::hypot(error, real[k], imaginary[k]);
    }
    CAPTURE(length);
    CHECK(error < 1e-6 * length);
  }
}

TEST_CASE("Fourier transforms take few passes, and all lengths share their programs") {
  std::set<std::string> sources;
  for (const auto [length, passes] : {std::pair{400, 6}, {4096, 6}, {61, 3}, {1009, 11}}) {
    const Tensor x = complex(sample({3, length}), sample({3, length}));
    const Plan plan = planOf(realPart(fourierTransform(x)));
    // The last pass only copies the real part out.
    CHECK(std::ssize(plan.program.passes) - 1 == passes);
    for (int pass = 0; pass < passes; ++pass) sources.insert(plan.shaderOf(pass).source);
  }
  CHECK(sources.size() == 6);
}

}  // namespace texel::test
