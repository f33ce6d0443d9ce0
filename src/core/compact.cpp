#include "core/compact.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <optional>
#include <vector>

namespace texel {
namespace {

/// Stops at the first piece for which `holds` does not. Pieces grow, so that giving up is quick.
bool allPieces(const Source& floats, int size, const auto& holds) {
  constexpr int longest = 1 << 14;
  const Buffer buffer(std::min(size, longest));
  for (int first = 0, count = 64; first < size;
       first += count, count = std::min(4 * count, longest)) {
    count = std::min(count, size - first);
    floats.read(first, buffer.as().first(count));
    if (!holds(buffer.as<float>().first(count))) return false;
  }
  return true;
}

bool isHalf(float value) {
  const float scaled = value * 0x1p24F;
  return (toWord(value) & 0x1FFF) == 0 && std::abs(value) <= 65504 && scaled == std::trunc(scaled);
}

/// The distinct values of a few runs, in order. Among a thousand values of a 16-bit grid, dozens of
/// pairs are neighbours. None if any is not finite.
std::vector<float> sampleOf(const Source& floats, int size) {
  constexpr int runs = 4;
  const int length = std::min(size / runs, 256);
  const Buffer buffer(runs * length);
  for (int run = 0; run < runs; ++run) {
    floats.read(size / runs * run, buffer.as().subspan(std::size_t{1} * run * length, length));
  }
  std::vector<float> sample(buffer.as<float>().begin(), buffer.as<float>().end());
  if (!std::ranges::all_of(sample, [](float value) { return std::isfinite(value); })) return {};
  std::ranges::sort(sample);
  sample.erase(std::ranges::unique(sample).begin(), sample.end());
  return sample;
}

/// The step is the least gap, made more precise by values ever further from the one nearest zero.
std::optional<Grid> guessGrid(const std::vector<float>& sample) {
  // A mask or an identity matrix is no quantised weight, and its zeros should stay exact.
  constexpr int fewestValues = 16;
  const auto count = std::ssize(sample);
  if (count < fewestValues) return std::nullopt;
  double step = INFINITY;
  std::ptrdiff_t middle = 0;
  for (std::ptrdiff_t i = 1; i < count; ++i) {
    step = std::min(step, double{sample[i]} - sample[i - 1]);
    if (std::abs(sample[i]) < std::abs(sample[middle])) middle = i;
  }
  double reach = 0;
  for (std::ptrdiff_t away = 1; away < count; ++away) {
    for (const std::ptrdiff_t i : {middle - away, middle + away}) {
      const double distance =
          i >= 0 && i < count ? std::abs(double{sample[i]} - sample[middle]) : 0;
      if (distance <= reach) continue;
      reach = distance;
      step = distance / std::nearbyint(distance / step);
    }
  }
  const bool isUsable = std::isnormal(static_cast<float>(step)) && step < 0x1p100;
  return isUsable ? std::optional(Grid{0, static_cast<float>(step), sample[middle]}) : std::nullopt;
}

/// A level of a grid, its value, and the real numbers that round to that.
struct Level {
  float number;
  float value;
  double low;
  double high;
};

Level levelAt(float number, float value) {
  // A tie rounds to the even neighbour.
  const double reach = toWord(value) % 2 == 0 ? 0.5 : 0.5 - 0x1p-17;
  const auto towards = [&](float end) {
    return value + reach * (double{std::nextafter(value, end)} - value);
  };
  return {number, value, towards(-FLT_MAX), towards(FLT_MAX)};
}

/// The levels that are in use. None if two values meet in a table of `count`, a power of two.
std::vector<Level> levelsOf(const Source& floats, int size, Grid guess, int count) {
  std::vector<float> values(count, NAN);
  const auto agree = [&](std::span<float> piece) {
    for (const float value : piece) {
      // The sum's last bits are the nearest whole number.
      float& known = values[toWord(guess.levelOf(value) + 0x1.8p23F) & (count - 1)];
      if (std::isnan(known)) known = value;
      if (toWord(known) != toWord(value) || !std::isfinite(value)) return false;
    }
    return true;
  };
  if (!allPieces(floats, size, agree)) return {};
  std::vector<Level> levels;
  for (const float value : values) {
    if (!std::isnan(value)) levels.push_back(levelAt(std::nearbyint(guess.levelOf(value)), value));
  }
  return levels;
}

/// The slope of a line that passes between each level's `low` and `high`, if there is one. Each
/// turn tilts the line just enough for the two levels that disagree most on its height. If the next
/// two want it tilted back, no slope will do.
std::optional<double> fitStep(std::span<const Level> levels, double step, double tolerance) {
  constexpr int mostTurns = 32;
  double lastTilt = 0;
  for (int turn = 0; turn < mostTurns; ++turn) {
    const auto leastHeight = [&](const Level& level) { return level.low - level.number * step; };
    const auto mostHeight = [&](const Level& level) { return level.high - level.number * step; };
    const Level& above = *std::ranges::max_element(levels, {}, leastHeight);
    const Level& below = *std::ranges::min_element(levels, {}, mostHeight);
    const double gap = leastHeight(above) - mostHeight(below);
    if (gap <= tolerance) return step;
    const double tilt = gap / (above.number - below.number);
    if (tilt * lastTilt < 0) break;
    step += lastTilt = tilt;
  }
  return std::nullopt;
}

/// A grid of `count` levels that reproduces every float. `guess` tells which level each is.
std::optional<Grid> fitGrid(const Source& floats, int size, Grid guess, int count) {
  const std::vector<Level> levels = levelsOf(floats, size, guess, count);
  if (levels.empty()) return std::nullopt;
  const auto [lowest, highest] = std::ranges::minmax(levels, {}, &Level::number);
  if (highest.number - lowest.number >= count) return std::nullopt;
  // tfjs's loader rounds to float64 on the way, which shows in a value near zero.
  const double tolerance = std::max(-lowest.value, highest.value) * 0x1p-48;
  const std::optional<double> step = fitStep(levels, guess.step, tolerance);
  if (!step) return std::nullopt;

  const Level nearest =
      std::ranges::min(levels, {}, [](const Level& level) { return std::abs(level.value); });
  const Grid grid{nearest.number - lowest.number, static_cast<float>(*step), nearest.value};
  // Where a step is only a unit or two in the last place, packing might pick a neighbour.
  const auto isPackedRight = [&](const Level& level) {
    return std::abs(grid.levelOf(level.value) - (level.number - lowest.number)) < 0.49F;
  };
  return std::ranges::all_of(levels, isPackedRight) ? std::optional(grid) : std::nullopt;
}

}  // namespace

CompactForm findCompactForm(const Source& floats, int size) {
  const auto areHalves = [](std::span<float> piece) { return std::ranges::all_of(piece, isHalf); };
  if (allPieces(floats, size, areHalves)) return {Format::Float16};
  const std::vector<float> sample = sampleOf(floats, size);
  const std::optional<Grid> guess = guessGrid(sample);
  if (!guess) return {};
  const float span = guess->levelOf(sample.back()) - guess->levelOf(sample.front());
  for (const Format format : {Format::Grid8, Format::Grid16}) {
    const int count = 1 << 8 * encodingOf(format).laneBytes;
    const auto grid = span < count ? fitGrid(floats, size, *guess, count) : std::nullopt;
    if (grid) return {format, *grid};
  }
  return {};
}

bool isInRangeOfHalves(const Source& floats, int size) {
  float largest = 0;
  const auto fit = [&](std::span<float> piece) {
    for (const float value : piece) largest = std::max(largest, std::abs(value));
    return largest <= 65504;
  };
  // Below 2^-14 a half has fewer digits. That matters unless some values are far larger.
  return allPieces(floats, size, fit) && largest >= 0x1p-10F;
}

}  // namespace texel
