#pragma once

#include <span>

#include "plan/draft.h"

namespace texel::plan {

/// Spares a concat its pass, where the passes of its inputs can write side by side into its texture
/// at less cost. `inputs` are those passes, in order, and nothing else needs their results. Gives
/// the concat's layout if they now do.
std::optional<Layout> writeInPlace(const Draft& concat, std::span<Draft* const> inputs,
                                   const Options& options);

}  // namespace texel::plan
