#include "shader/schedule.h"

#include "core/text.h"

namespace texel::shader {

std::string nameOf(const Schedule& schedule) {
  constexpr const char* algorithms[] = {"direct", "span", "rolling", "winograd", "sorted", "tree"};
  std::string name =
      text(algorithms[static_cast<int>(schedule.algorithm)], " ", schedule.tile, "x4");
  if (schedule.parts > 1) append(name, " parts ", schedule.parts);
  if (schedule.unroll > 1) append(name, " unroll ", schedule.unroll);
  return name;
}

}  // namespace texel::shader
