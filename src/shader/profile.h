#pragma once

#include <span>
#include <string_view>

namespace texel {

/// What a family of GPUs is good at. No other code asks what the device is. Times are in
/// microseconds, and rates are for one microsecond.
struct Profile {
  const char* name;
  const char* renderers;  ///< Words, in lower case and parted by '|', that name the family.
  int targets;            ///< The most float32 targets that one fragment should write.
  int busyFragments;      ///< The fragments that a draw needs to keep the device busy.
  float registers;        ///< The most that a fragment can use without slowing the device down.
  float mostRegisters;    ///< With more, it spills them to memory.
  float instructionRate;  ///< Counted for each lane.
  float fetchRate;
  float fetchLatency;
  float byteRate;  ///< Of what is written.
  float drawTime;
  float linkTime;  ///< Of a short program, up to the end of its first draw.
  float linkTimePerInstruction;
  float roundTripTime;  ///< From a draw to its values in JavaScript.

  bool operator==(const Profile&) const = default;
};

std::span<const Profile> profiles();

/// Throws if there is none of that name.
const Profile& profileNamed(std::string_view name);

/// The profile of a WebGL renderer's name; `unknown` if no family claims it.
const Profile& profileOf(std::string_view renderer);

}  // namespace texel
