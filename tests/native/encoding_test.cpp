#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <random>
#include <ranges>

#include "core/compact.h"

namespace texel::test {
namespace {

/// Counts the elements that are read from it.
class Floats final : public Source {
 public:
  Floats(int size, const auto& valueAt) : size(size) {
    for (int i = 0; i < size; ++i) values.push_back(static_cast<float>(valueAt(i)));
  }
  void read(int first, std::span<Word> out) const override {
    for (Word& word : out) word = toWord(values.at(first++));
    reads += out.size();
  }

  int size;
  std::vector<float> values;
  mutable std::size_t reads = 0;
};

std::uint16_t halfOf(float value) {
  Word word = toWord(value);
  packLanes({&word, 1}, Format::Float16, {});
  return static_cast<std::uint16_t>(word);
}

}  // namespace

TEST_CASE("every finite float16 is noticed, and packed to its own bits") {
  const Floats halves(0x7C00, [](int bits) {
    return bits < 1024 ? std::ldexp(bits, -24) : std::ldexp(1024 + bits % 1024, bits / 1024 - 25);
  });
  CHECK(findCompactForm(halves, halves.size).format == Format::Float16);
  int wrong = 0;
  for (int bits = 0; bits < halves.size; ++bits) {
    wrong += static_cast<int>(halfOf(halves.values[bits]) != bits ||
                              halfOf(-halves.values[bits]) != (bits | 0x8000));
  }
  CHECK(wrong == 0);
  CHECK(halfOf(1 + 0x1p-11F) == halfOf(1));
  CHECK(halfOf(65520) == 0x7C00);
}

TEST_CASE("quantised weights get their levels back, whatever their range and size") {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a test must repeat.
  const auto fraction = [&] { return static_cast<double>(random()) / 0x1p32; };
  for (int trial = 0; trial < 200; ++trial) {
    const int top = trial % 2 == 0 ? 255 : 65535;
    const double scale = std::exp(-12 * fraction());
    const double zero = top * (0.3 + 0.4 * fraction());
    const double min = -scale * (trial % 4 < 2 ? std::round(zero) : zero);
    std::vector<int> levels;
    const Floats weights(1000 + trial * 20, [&](int i) {
      levels.push_back(i < 2 ? i * top : static_cast<int>((fraction() + fraction()) / 2 * top));
      return levels.back() * scale + min;
    });
    const auto [format, grid] = findCompactForm(weights, weights.size);
    CAPTURE(trial);
    REQUIRE(format == (top == 255 ? Format::Grid8 : Format::Grid16));
    const Buffer packed(weights.size);
    weights.read(0, packed.as());
    packLanes(packed.as(), Format::Grid16, grid);
    CHECK(std::equal(levels.begin(), levels.end(),
                     reinterpret_cast<const std::uint16_t*>(packed.as().data())));
  }
}

TEST_CASE("one value off a grid rules the grid out") {
  const auto formatOf = [](const Floats& floats) {
    return findCompactForm(floats, floats.size).format;
  };
  // Each level has one element, or sixteen.
  for (const int levels : {4096, 256}) {
    CAPTURE(levels);
    Floats weights(4096, [&](int i) { return 5e6 + 10 * (i % levels); });
    REQUIRE(formatOf(weights) == (levels == 256 ? Format::Grid8 : Format::Grid16));
    const float onGrid = weights.values[600];
    for (const float offset : {1.0F, 0.5F, -0.5F, INFINITY, NAN}) {
      CAPTURE(offset);
      weights.values[600] = onGrid + offset;
      CHECK(formatOf(weights) == Format::Float32);
    }
  }
  const Floats nearZero(256, [](int i) { return i == 100 ? 1e-8 : (i - 100) * 0.001; });
  const Floats nearerZero(512, [](int i) { return i == 100 ? 1e-30 : (i % 256 - 100) * 0.001; });
  CHECK(formatOf(nearZero) == Format::Float32);
  CHECK(formatOf(nearerZero) == Format::Float32);
}

TEST_CASE("a grid is found though its values were ties, rounded up and down") {
  const Floats weights(256, [](int i) { return 0x1p23 + 100.5 * i; });
  CHECK(findCompactForm(weights, weights.size).format == Format::Grid8);
}

TEST_CASE("a fine grid far from zero gets its levels back") {
  const Floats weights(256, [](int i) { return 16e6 + 3 * i; });
  const auto [format, grid] = findCompactForm(weights, weights.size);
  REQUIRE(format == Format::Grid8);
  const Buffer packed(weights.size);
  weights.read(0, packed.as());
  packLanes(packed.as(), format, grid);
  const std::span levels(reinterpret_cast<const std::uint8_t*>(packed.as().data()), 256);
  CHECK(std::ranges::equal(levels, std::views::iota(0, 256)));
}

TEST_CASE("other floats are given up on early") {
  const Floats weights(1 << 18, [](int i) { return std::sin(i * 0.7 + 0.1); });
  CHECK(findCompactForm(weights, weights.size).format == Format::Float32);
  CHECK(weights.reads < 2048);
}

TEST_CASE("a mask of few values is no grid") {
  const Floats mask(4096, [](int i) { return i % 3 * 0.1; });
  CHECK(findCompactForm(mask, mask.size).format == Format::Float32);
}

}  // namespace texel::test
