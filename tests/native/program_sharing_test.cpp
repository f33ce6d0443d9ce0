#include "passes/program_sharing.h"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <random>
#include <set>

namespace texel::test {
namespace {

using Layers = std::vector<std::vector<plan::Offer>>;
using Places = std::vector<int>;

float totalOf(const Layers& layers, const std::vector<float>& links, const Places& places) {
  std::set<int> programs;
  float total = 0;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const auto [program, microseconds] = layers[i].at(places.at(i));
    total += microseconds + (programs.insert(program).second ? links[program] : 0);
  }
  return total;
}

}  // namespace

TEST_CASE("layers take a faster program only if they repay its link between them") {
  const std::vector<float> links{10, 10};
  const std::vector<plan::Offer> hasNoChoice{{0, 5}};
  const std::vector<plan::Offer> gainsFour{{0, 9}, {1, 5}};
  CHECK(plan::chooseSharing(Layers{hasNoChoice, gainsFour, gainsFour}, links) == Places{0, 0, 0});
  CHECK(plan::chooseSharing(Layers{hasNoChoice, gainsFour, gainsFour, gainsFour}, links) ==
        Places{0, 1, 1, 1});
}

TEST_CASE("layers share a program that is the fastest for none of them") {
  const Layers layers{{{0, 5}, {2, 7}}, {{2, 8}, {2, 7}, {1, 5}}};
  CHECK(plan::chooseSharing(layers, std::vector<float>{10, 10, 10}) == Places{1, 1});
  CHECK(plan::chooseSharing(layers, std::vector<float>{0, 0, 0}) == Places{0, 2});
}

TEST_CASE("sharing leaves no layer that would lower the total by moving") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const auto below = [&](unsigned end) { return static_cast<int>(random() % end); };
    std::vector<float> links(6);
    std::ranges::generate(links, [&] { return static_cast<float>(below(30)); });
    Layers layers(1 + below(12));
    for (auto& offers : layers) {
      offers.resize(1 + below(5));
      for (plan::Offer& offer : offers) offer = {below(6), static_cast<float>(below(20))};
    }
    const Places chosen = plan::chooseSharing(layers, links);
    CAPTURE(seed);
    for (std::size_t layer = 0; layer < layers.size(); ++layer) {
      Places other = chosen;
      for (other[layer] = 0; other[layer] < std::ssize(layers[layer]); ++other[layer]) {
        REQUIRE(totalOf(layers, links, other) >= totalOf(layers, links, chosen));
      }
    }
  }
}

}  // namespace texel::test
