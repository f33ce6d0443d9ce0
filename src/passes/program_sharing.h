// A program takes far longer to link than to run, so layers may do better to share one than each to
// have its fastest.
#pragma once

#include <span>
#include <vector>

namespace texel::plan {

/// One way to compute something.
struct Offer {
  int program;
  float microseconds;
};

/// Gives the place of one offer in each list, for a small total of their times and of the `links`
/// of the programs in use. The least total is a facility location problem, which is NP-hard. This
/// starts from the fastest offers, and moves layers to one program after another while that gains.
std::vector<int> chooseSharing(std::span<const std::vector<Offer>> offers,
                               std::span<const float> links);

}  // namespace texel::plan
