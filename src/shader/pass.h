// A pass is what a single program computes: usually one stage, with everything fused around it.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "core/layout.h"
#include "core/view.h"
#include "graph/operators.h"
#include "shader/stage.h"

namespace texel::shader {

struct Part;

/// One of a program's values, read through a view.
struct Load {
  int value = 0;
  Layout layout = {};
  View view = {};
  /// If set, there is no texture: this computes each of its texels as it is read.
  std::shared_ptr<const Part> inlined = {};
};

/// One value of an expression.
struct Term {
  enum class Kind : std::uint8_t {
    StageResult,
    Constant,
    Load,
    PartTexel,    ///< What this fragment has just computed for an earlier part of the pass.
    PartElement,  ///< The first lane of that, in all four.
    Operation,
  };

  Kind kind;
  DType dtype;
  /// The planner's name for a constant, whose value is bound at each draw; or a part's number.
  int source = 0;
  Load load = {};
  Operator op = {};
  std::array<int, 3> arguments = {};  ///< Earlier terms.
};

/// Elementwise work over loads. The last term is its value.
using Expression = std::vector<Term>;

/// The work for one output.
struct Part {
  const Stage* stage = nullptr;  ///< None if the part is only elementwise.
  /// One for each of the stage's. In one that is read by rows, each load reads its texture as that
  /// is stored, or is the same in every row.
  std::vector<Expression> operands = {};
  Expression epilogue = {};
  int rowLength = 1;  ///< Of its result.

  [[nodiscard]] int tile() const { return stage ? stage->tile : 1; }
};

struct Pass {
  std::vector<Part> parts;  ///< If there are several, each has a tile of one row.
  Layout output;            ///< Of the value that each part is written to.
  /// This many parts come first and are not written. Each gives one number for the fragment's row,
  /// such as its mean, for the later parts to use.
  int unwritten = 0;

  [[nodiscard]] std::span<const Part> written() const {
    return std::span(parts).subspan(unwritten);
  }
  [[nodiscard]] int tile() const { return parts.back().tile(); }
  [[nodiscard]] Sharing sharing() const {
    const Stage* stage = written()[0].stage;
    return stage ? stage->sharing : Sharing::ByRows;
  }
};

/// A place among a program's uniforms that is filled at each draw, from a texture or a constant.
struct Binding {
  int source;
  int uniform;

  bool operator==(const Binding&) const = default;
};

/// A program's only uniform is `ivec4 u[]`. These words of it describe the output's texture.
inline constexpr int targetWidthUniform = 0;
inline constexpr int firstLayerUniform = 1;
inline constexpr int lastPositionUniform = 4;

/// The word that has the number of a texture's first row, which only for a strip is not 0.
constexpr int firstRowUniform(Binding sampler) { return sampler.uniform / 4 * 4 + 7; }
/// The first of the words that have the bits of a texture's `Grid`, if it holds one.
constexpr int gridUniform(Binding sampler) { return firstRowUniform(sampler) + 1; }

struct Shader {
  /// Holds structure only, and no size or value, so that passes share programs.
  std::string source;
  std::vector<Word> uniforms;
  /// Sampler `n` is called `sn`. Its two words are the shift and the mask for the `widthUnit`s on a
  /// line.
  std::vector<Binding> samplers;
  std::vector<Binding> constants;
};

/// Calls `visit(term, operand)` for each of a part's own loads; its epilogue's have no operand.
void forEachLoad(auto& part, const auto& visit) {
  const auto visitLoads = [&](auto& expression, const Operand* operand) {
    for (auto& term : expression) {
      if (term.kind == Term::Kind::Load) visit(term, operand);
    }
  };
  for (std::size_t i = 0; i < part.operands.size(); ++i) {
    visitLoads(part.operands[i], &part.stage->operands[i]);
  }
  visitLoads(part.epilogue, nullptr);
}

Shader generate(const Pass& pass);

}  // namespace texel::shader
