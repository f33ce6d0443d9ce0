#include "plan/in_place.h"

#include "plan/layouts.h"

namespace texel::plan {

std::optional<Layout> writeInPlace(const Draft& concat, std::span<Draft* const> inputs,
                                   const Options& options) {
  const Layout& flat = concat.pass.output;
  const int tile = inputs[0]->pass.parts[0].tile();
  const Layout whole = resultLayout(flat.size, flat.rowLength, tile, flat.format, options.limits);
  const shader::Cost copying = shader::costOf(concat.pass, options.profile);
  float saved = copying.microseconds + copying.linkShare();
  std::vector<shader::Pass> passes;
  for (int column = 0; const Draft* input : inputs) {
    const Layout& own = input->pass.output;
    const shader::Stage* stage = input->pass.parts[0].stage;
    const bool isTiled = stage && stage->form == shader::Form::Tile && stage->tile == tile;
    if (!isTiled || column % 4 != 0 || own.rows() != whole.rows() || own.layers != whole.layers ||
        own.format != whole.format) {
      return std::nullopt;
    }
    passes.push_back({input->pass.parts, own, shader::Surround{whole, column / 4}});
    saved += shader::costOf(input->pass, options.profile).microseconds -
             shader::costOf(passes.back(), options.profile).microseconds;
    column += own.rowLength;
  }
  if (saved <= 0) return std::nullopt;
  for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i]->pass = std::move(passes[i]);
  return whole;
}

}  // namespace texel::plan
