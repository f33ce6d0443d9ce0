// A softmax or a layer norm reduces each row to a number or two, its statistics, and then applies
// those to the row. Where rows are few and short, each fragment of the second pass can work the
// numbers out for itself, in less time than the first pass would take to start.
#pragma once

#include <optional>

#include "plan/draft.h"

namespace texel::plan {

/// Whether each part of a pass gives one number for a row, and some part reads all of that row.
bool givesStatistics(const Draft& draft);

/// The pass with such a draft's parts as its statistics, if its rows need only their own numbers.
std::optional<shader::Pass> withStatistics(shader::Pass reader, const Draft& draft);

}  // namespace texel::plan
