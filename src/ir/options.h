#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "graph/primitives/flag.h"
#include "shader/limits.h"
#include "shader/profile.h"

namespace texel::plan {

/// All that is done only for speed or memory. docs/performance.md says what each one gains.
enum class Optimization : std::uint8_t {
  Fusion,
  Winograd,
  Upsampling,
  SharedPrograms,
  CompactWeights,
  HalfActivations,
  Excerpts,
  Growth,
  HorizontalFusion,
  Inlining,
  Statistics,
  Strips,
  SharedTextures,
  Precedents,
  SharedReads,
  UnrolledSums,
  LateResizes,
};

/// As `TEXEL_DISABLE` takes them.
inline constexpr std::array optimizationNames{
    "fusion",          "winograd",   "upsampling",     "sharedPrograms",   "compactWeights",
    "halfActivations", "excerpts",   "growth",         "horizontalFusion", "inlining",
    "statistics",      "strips",     "sharedTextures", "precedents",       "sharedReads",
    "unrolledSums",    "lateResizes"};

class Optimizations {
 public:
  /// Takes names, or "all", with spaces or plus signs between them. Throws for any other word.
  static Optimizations named(std::string_view names);

  [[nodiscard]] bool has(Optimization member) const { return (bits_ & bitOf(member)) != 0; }
  void add(Optimization member) { bits_ |= bitOf(member); }

 private:
  static std::uint32_t bitOf(Optimization member) { return 1U << static_cast<unsigned>(member); }

  std::uint32_t bits_ = 0;
};

/// The sizes from which mechanisms set in. Tests lower them, so that small tensors reach each one.
struct Thresholds {
  /// Longer arrays stay in JavaScript until they are uploaded, because the heap never shrinks.
  int longestOnHeap = 4096;
  /// The host takes none of a device's work that would fill 64 MiB of the heap.
  int elementsOnHeap = 1 << 24;
  /// Fewer weights take no memory to speak of, and each of them counts for more.
  int fewestHalves = 4096;
  /// How many times over the bytes that strips save count against the time that they take.
  int memoryWeight = 1;
  /// How many times over the host's time counts against a round trip, or against linking.
  int hostWeight = 1;
  /// These bound what a program that never reads, or never yields, may pile up.
  int deferredNodes = 8192;
  int waitingJobs = 32;
  /// Recipes may keep this many bytes of disposed tensors alive before anything looks at them.
  int pinnedBytes = 8 << 20;
  /// Work that may pause does so after this long, which leaves a 60 Hz page time to paint.
  int sliceMicroseconds = 10000;
};

/// A schedule's name, and the text that stands for a primitive with its sizes.
struct Pick {
  std::string work;
  std::string schedule;
};

struct Options {
  Limits limits = {};
  Profile profile = profileNamed("unknown");
  Optimizations disabled = {};
  Thresholds thresholds = {};
  Flag usesHalf = false;
  Flag storesHalves = true;  ///< Whether the device reads weights in these formats exactly.
  Flag storesGrids = true;
  /// Weights are about to change, so nothing is derived from them.
  Flag isTraining = false;
  /// Whether the program is verified after every step.
  Flag verifies = true;
  /// Schedules that were measured to be the fastest. They overrule the cost function.
  std::shared_ptr<const std::vector<Pick>> tuning = {};

  [[nodiscard]] bool allows(Optimization optimization) const { return !disabled.has(optimization); }
};

/// What `TEXEL_FUSE` turns off, to leave one pass for each primitive.
inline constexpr auto allFusion =
    "fusion winograd growth horizontalFusion inlining statistics strips";

}  // namespace texel::plan
