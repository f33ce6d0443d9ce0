// Seeded random programs. For a longer run: npm test -- native --only=random --flags=SEEDS:5000
#include <sanitizer/common_interface_defs.h>

#include <catch2/catch_test_macros.hpp>
#include <cstdio>
#include <cstdlib>

#include "programs/page.h"

namespace texel::test {
namespace {

using Steps = std::vector<unsigned>;
using Tally = std::map<std::string_view, int>;

/// The engine's own, besides the optimizations.
constexpr const char* mechanisms[] = {"hostForNow", "standIns",    "waitingJobs", "overflow",
                                      "unpinning",  "backups",     "restores",    "pauses",
                                      "probes",     "modelReplays"};

/// For a sanitizer, which ends the process.
const World* running = nullptr;
unsigned runningSeed = 0;

unsigned setting(const char* name, unsigned fallback) {
  const char* value = std::getenv(name);
  return value ? static_cast<unsigned>(std::strtoul(value, nullptr, 10)) : fallback;
}

/// Gives the first fault and the program up to it; nothing if there is none.
std::string run(unsigned seed, const Steps& steps, Tally& tally) {
  Page page(runningSeed = seed);
  running = &page.world;
  const std::vector<std::string>& faults = page.world.log.faults;
  for (std::size_t i = 0; i < steps.size() && faults.empty(); ++i) page.step(steps[i]);
  if (faults.empty()) page.finish();
  running = nullptr;
  for (const auto& [name, count] : page.world.scheduler->tally) tally[name] += count;
  return faults.empty() ? "" : text(faults[0], "\n", page.world.listing);
}

/// Leaves out every step without which the program fails too.
std::string shortestFailure(unsigned seed, Steps steps) {
  Tally ignored;
  for (auto i = std::ssize(steps); i-- > 0;) {
    Steps fewer = steps;
    fewer.erase(fewer.begin() + i);
    if (!run(seed, fewer, ignored).empty()) steps = std::move(fewer);
  }
  return run(seed, steps, ignored);
}

}  // namespace

TEST_CASE("random programs give the values of plain evaluation, and reach every mechanism") {
  __sanitizer_set_death_callback([] {
    if (running) std::fprintf(stderr, "Seed %u:\n%s", runningSeed, running->listing.c_str());
  });
  const unsigned first = setting("FIRST_SEED", 0);
  const unsigned count = setting("SEEDS", 80);
  Tally tally;
  for (unsigned seed = first; seed < first + count; ++seed) {
    Steps steps(30);
    std::ranges::generate(steps, std::mt19937(seed));
    if (!run(seed, steps, tally).empty()) {
      FAIL("Seed " << seed << ": " << shortestFailure(seed, steps));
    }
  }
  std::vector<const char*> names(plan::optimizationNames.begin(), plan::optimizationNames.end());
  // That is part of src/gl, which the browser's programs reach.
  std::erase(names, std::string_view("sharedReads"));
  names.insert(names.end(), std::begin(mechanisms), std::end(mechanisms));
  std::string report = text(count, " random programs reached:");
  for (const char* name : names) {
    append(report, " ", name, " ", tally[name]);
    CAPTURE(name);
    CHECK(tally[name] > 0);
  }
  std::puts(report.c_str());
}

}  // namespace texel::test
