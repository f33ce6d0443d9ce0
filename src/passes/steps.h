// The planner's steps, in the order of pipeline.cpp. Each takes a program to a program. An optional
// one tells whether it has changed anything.
#pragma once

#include "ir/program.h"

namespace texel::plan {

/// Gives each anchor its tuned schedule, or else the one most like its precedent's, or else the one
/// that costs the least of those that spill no registers.
void chooseSchedules(Program& program);

/// Under `Options::usesHalf`, halves are for the features that pass from layer to layer. All else
/// keeps its bits: inputs, results, statistics, gradients, and what goes into or comes out of a
/// function such as `exp`.
bool roundActivations(Program& program);

/// Makes the values and passes: chooses layouts, and adds a copy where an operand is not stored the
/// way that its stage reads it. A tensor that is appended to again and again gets room to grow.
void lower(Program& program);

/// Where a tensor that grows has the room, has only the new rows drawn.
bool growInPlace(Program& program);

/// Small passes cost a GPU more to start than to run. Those that work on the same elements, such as
/// the three updates of Adam, a softmax's maximum and sum, or a token's query, key and value,
/// become the parts of one pass.
bool fuseHorizontally(Program& program);

/// A pass whose result only one other reads is computed by that one, where this costs less. That
/// saves a draw and a texture, and repeats work if a texel is read twice. A row's statistics, such
/// as its mean and variance, are computed once in each fragment instead.
void inlinePasses(Program& program);

}  // namespace texel::plan
