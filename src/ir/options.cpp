#include "ir/options.h"

#include <algorithm>

#include "core/error.h"

namespace texel::plan {

Optimizations Optimizations::named(std::string_view names) {
  Optimizations named;
  for (std::size_t start = 0; start < names.size();) {
    const std::string_view name = names.substr(start, names.find_first_of(" +", start) - start);
    start += name.size() + 1;
    const auto known = std::ranges::find(optimizationNames, name);
    if (known != optimizationNames.end()) {
      named.add(static_cast<Optimization>(known - optimizationNames.begin()));
    } else if (name == "all") {
      named.bits_ = ~0U;
    } else if (!name.empty()) {
      std::string all;
      for (const char* each : optimizationNames) append(all, each, ", ");
      fail("TEXEL_DISABLE takes ", all, "or all; not ", name);
    }
  }
  return named;
}

}  // namespace texel::plan
