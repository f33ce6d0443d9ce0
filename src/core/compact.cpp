#include "core/compact.h"

#include <algorithm>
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
  std::ranges::make_heap(sample);
  std::ranges::sort_heap(sample);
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
  // Values that the sample missed may lie nearer to zero.
  const double steps = sample.front() < 0 && sample.back() > 0 ? sample[middle] / step : 0;
  const bool holdsZero =
      std::abs(steps - std::nearbyint(steps)) <= std::abs(steps) * 0x1p-21 && steps != 0;
  const double nearest = holdsZero ? 0 : sample[middle] - std::nearbyint(steps) * step;
  const bool isUsable = std::isnormal(static_cast<float>(step)) && step < 0x1p100;
  return isUsable ? std::optional(Grid{0, static_cast<float>(step), static_cast<float>(nearest)})
                  : std::nullopt;
}

}  // namespace

CompactForm findCompactForm(const Source& floats, int size) {
  const auto areHalves = [](std::span<float> piece) { return std::ranges::all_of(piece, isHalf); };
  if (allPieces(floats, size, areHalves)) return {Format::Float16};
  std::optional<Grid> grid = guessGrid(sampleOf(floats, size));
  if (!grid) return {};

  const float step = grid->step;
  const float nearest = grid->nearest;
  const float perStep = 1 / step;
  float lowest = INFINITY;
  float highest = -INFINITY;
  const auto fits = [&](float value) {
    const float level = std::nearbyint((value - nearest) * perStep);
    lowest = level < lowest ? level : lowest;
    highest = level > highest ? level : highest;
    // The converter, the step and this sum have each rounded.
    return std::abs(level * step + nearest - value) <= std::abs(value) * 0x1p-21F + step * 0x1p-16F;
  };
  const auto allFit = [&](std::span<float> piece) {
    return std::ranges::all_of(piece, fits) && highest - lowest <= UINT16_MAX;
  };
  if (!allPieces(floats, size, allFit)) return {};
  grid->nearestLevel = -lowest;
  return {highest - lowest <= UINT8_MAX ? Format::Grid8 : Format::Grid16, *grid};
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
