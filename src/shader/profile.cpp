#include "shader/profile.h"

#include <algorithm>
#include <cctype>

#include "core/error.h"

namespace texel {
namespace {

// The first row that matches a renderer is taken.
// clang-format off
constexpr Profile table[] = {
  // name      renderers           targets  busy  registers    instr.  fetches  bytes  draw   link  /instr.  trip
  {"software", "swiftshader|llvmpipe|software|basic render",
                                         8,   16, 1024, 1024,    6000,     100,  2000,   60, 30000,   40,  1000},
  {"apple",    "apple",                  8, 2048,  104,  128,  650000,   20000, 30000,   30, 30000,   20,  2000},
  {"adreno",   "adreno",                 4, 2048,   48,  128,  600000,   15000, 25000,   40, 30000,   30,  3000},
  {"mali",     "mali|immortalis",        2, 1024,   32,   64,  300000,    8000, 20000,   50, 30000,   30,  3000},
  {"desktop",  "nvidia|geforce|radeon|amd|intel",
                                         8, 4096,   64,  128, 1000000,   30000, 50000,   20, 30000,   40,  1000},
  {"unknown",  "",                       4, 2048,   48,   64,  300000,    8000, 20000,   50, 30000,   30,  3000},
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
