#include <algorithm>
#include <map>

#include "memory/steps.h"
#include "memory/texture_shape.h"

namespace texel::plan {
namespace {

struct SharedTexture {
  TextureShape shape;
  std::vector<int> values = {};
  std::map<int, int> turns = {};  ///< From the last pass of each value's life to the first.

  [[nodiscard]] bool isFreeFor(const Lifetime& lifetime) const {
    const auto next = turns.lower_bound(lifetime.firstWrite);
    return next == turns.end() || next->second > lifetime.end();
  }
};

void share(std::vector<int> temporaries, std::span<const Lifetime> lifetimes, Program& program) {
  std::ranges::stable_sort(temporaries, std::greater{},
                           [&](int value) { return program.values[value].stored().bytes(); });
  std::vector<SharedTexture> textures;
  for (const int value : temporaries) {
    const TextureRequest request{program.values[value].stored(), Fit::Loose,
                                 program.options().limits.textureSize};
    // The smallest that will do.
    const auto free = std::find_if(textures.rbegin(), textures.rend(), [&](const auto& texture) {
      return texture.isFreeFor(lifetimes[value]) && widthWithin(texture.shape, request) > 0;
    });
    if (free != textures.rend()) program.applied.add(Optimization::SharedTextures);
    SharedTexture& texture =
        free != textures.rend() ? *free : textures.emplace_back(shapeFor(request));
    texture.values.push_back(value);
    texture.turns[lifetimes[value].end()] = lifetimes[value].firstWrite;
  }
  for (SharedTexture& texture : textures) {
    program.allocations.push_back({std::move(texture.values), Fit::Close});
  }
}

}  // namespace

void assignTextures(Program& program) {
  const std::vector<Lifetime> lifetimes = lifetimesIn(program);
  std::vector<int> temporaries;
  for (int number = 0; const Pass& pass : program.passes) {
    for (const int index : pass.outputs) {
      const Value& value = program.values[index];
      if (lifetimes[index].firstWrite != number) continue;
      Fit fit = value.kind == Value::Kind::Export ? Fit::Close : Fit::Loose;
      if (pass.outputs.size() > 1) fit = Fit::Exact;
      if (value.keptRows > 0) fit = Fit::Roomy;
      if (fit == Fit::Loose && program.options().allows(Optimization::SharedTextures)) {
        temporaries.push_back(index);
      } else {
        program.allocations.push_back({{index}, fit});
      }
    }
    ++number;
  }
  share(std::move(temporaries), lifetimes, program);
}

std::int64_t bytesOfTextures(const Program& program) {
  std::int64_t bytes = 0;
  for (const Allocation& texture : program.allocations) {
    bytes += program.values[texture.values[0]].stored().bytes();
  }
  return bytes;
}

}  // namespace texel::plan
