#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace texel::shader {

enum class Algorithm : std::uint8_t {
  Direct,    ///< The definition, term by term.
  Span,      ///< Windows or samples along a line, unrolled, that share the inputs they span.
  Rolling,   ///< A window with many taps, whose inputs move on through registers.
  Winograd,  ///< A 3x3 convolution as 16 matrix products, over transformed inputs and weights.
  Sorted,    ///< A scatter that sorts its indices.
  Tree,      ///< A search that lays its rows out as trees.
};

/// One way to compute a primitive.
struct Schedule {
  Algorithm algorithm = Algorithm::Direct;
  int tile = 1;    ///< The rows, of four columns each, that one fragment computes.
  int parts = 1;   ///< Into how many its longest sum is split; a further pass adds them up.
  int unroll = 1;  ///< The steps of that sum in one turn of its loop.
};

using Schedules = std::vector<Schedule>;

/// Such as "direct 8x4 parts 2". Tunings are stored by these names, so they must not change.
std::string nameOf(const Schedule& schedule);

}  // namespace texel::shader
