#include "shader/profile.h"

#include <algorithm>
#include <cctype>

#include "core/error.h"

namespace texel {
namespace {

// The first row that matches a renderer is taken. A row describes an older, common member of its
// family: an A13 to A15, an Adreno 640 to 660, a Mali-G76 to G78, a laptop's Iris Xe or Vega.
//   targets    Arm advises at most 256 bits of colour a pixel. With eight targets, Mesa's compiler
//              leaves an Adreno 660 room for a fifth of its threads.
//   registers  Where Mesa's listings for the M1, the Adreno 660 and the RX 6800 fall below half, a
//              third and half of their threads, and where they spill. Mali's are from Arm's guides.
//   busy       Three to four fragments for each of the device's float32 lanes.
//   instr.     Lanes times clock, roughly. Fetches are texture units times clock,
//              halved or quartered for texels of 128 bits. Bytes are two thirds of the memory's
//              rate.
//   the times  Estimates, not measured on hardware. `tune` is the remedy where they are wrong.
// The software row is fitted to `explain`'s times for matmuls and convolutions under each of their
// schedules, on SwiftShader and two cores.
// clang-format off
constexpr Profile table[] = {
  // name      renderers           targets  busy  registers    instr. fetches  wait  bytes  draw   link /instr. trip
  {"software", "swiftshader|llvmpipe|software|basic render",
                                         8,   16,  112, 1024,    1500,     80,    0,   400,  100, 60000,  250, 1000},
  {"apple",    "apple",                  8, 2048,  104,  128,  650000,  20000, 0.1F, 30000,   30, 80000,   20, 2000},
  {"adreno",   "adreno",                 4, 2048,   48,  128,  600000,  15000, 0.1F, 25000,   40, 80000,   30, 3000},
  {"mali",     "mali|immortalis",        2, 1024,   32,   64,  300000,   8000, 0.1F, 20000,   50, 80000,   30, 3000},
  {"desktop",  "nvidia|geforce|radeon|amd|intel",
                                         8, 4096,   64,  128, 1000000,  30000, 0.1F, 50000,   25, 80000,   40, 1000},
  {"unknown",  "",                       4, 2048,   48,   64,  300000,   8000, 0.1F, 20000,   50, 80000,   30, 3000},
};
// clang-format on

bool namesAny(std::string_view renderer, std::string_view words) {
  const auto sameLetter = [](unsigned char a, char b) { return std::tolower(a) == b; };
  const std::string_view word = words.substr(0, words.find('|'));
  if (word.empty() || !std::ranges::search(renderer, word, sameLetter).empty()) return true;
  return word.size() < words.size() && namesAny(renderer, words.substr(word.size() + 1));
}

}  // namespace

std::span<const Profile> profiles() { return table; }

const Profile& profileNamed(std::string_view name) {
  std::string names;
  for (const Profile& profile : table) {
    if (profile.name == name) return profile;
    append(names, names.empty() ? "" : ", ", profile.name);
  }
  fail("TEXEL_PROFILE must be one of ", names, "; not ", name);
}

const Profile& profileOf(std::string_view renderer) {
  return *std::ranges::find_if(
      table, [&](const Profile& profile) { return namesAny(renderer, profile.renderers); });
}

}  // namespace texel
