#pragma once

#include <string>

#include "shader/stage.h"

namespace texel::shader {

/// The rows that one fragment computes, for a result with the given rows and row length. A taller
/// tile needs fewer fetches for each product, but leaves fewer fragments to run side by side.
int chooseTile(int rows, int rowLength, const Context& context);

/// Into how many parts to split a loop of `steps` steps that each of `fragments` fragments runs.
/// No part is made shorter than `shortest`, since the parts cost a pass to combine.
int chooseParts(int fragments, int steps, int shortest, const Context& context);

/// The text of a macro with the parameter `body`: a loop over `counter` that is always unrolled, so
/// that the arrays which it indexes stay in registers.
std::string unrolledLoop(const char* counter, int count);

}  // namespace texel::shader
