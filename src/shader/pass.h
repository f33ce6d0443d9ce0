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

/// A texture, read through a view. `slot` is the planner's name for the texture.
struct Load {
  int slot = 0;
  Layout layout = {};
  View view = {};
  /// If set, there is no texture: this computes each of its texels as it is read.
  std::shared_ptr<const Part> folded = {};
};

/// One value of an expression.
struct Term {
  enum class Kind : std::uint8_t {
    StageResult,
    Constant,
    Literal,
    Load,
    SiblingTexel,    ///< What this fragment has just computed for an earlier part of the pass.
    SiblingElement,  ///< The first lane of that, in all four.
    Statistic,       ///< One of the pass's `statistics`, in all four lanes.
    Operation,
  };

  Kind kind;
  DType dtype;
  /// The planner's name for a constant, whose value is bound at each draw; a literal's bits; or a
  /// sibling's or a statistic's number.
  int source = 0;
  Load load = {};
  Operator op = {};
  std::array<int, 3> arguments = {};  ///< Earlier terms.
};

/// Elementwise work over loads. The last term is its value.
using Expression = std::vector<Term>;

/// The work for one output.
struct Part {
  const Stage* stage = nullptr;           ///< None if the part is only elementwise.
  std::vector<Expression> operands = {};  ///< One for each of the stage's.
  Expression epilogue = {};
  int rowLength = 1;  ///< Of its result.

  [[nodiscard]] int tile() const { return stage ? stage->tile : 1; }
};

/// A wider matrix, some of whose columns are a pass's output.
struct Surround {
  Layout layout;
  int firstTexel;  ///< In each row.
};

struct Pass {
  std::vector<Part> parts;  ///< If there are several, each has a tile of one row.
  Layout output;            ///< Of every part.
  std::optional<Surround> surround = {};
  int keptRows = 0;  ///< The first rows of a growing output, which are usually in place already.
  /// Each gives one number for a row, such as its mean. A fragment works them out for its own row,
  /// before the parts, whose tiles then have one row.
  std::vector<Part> statistics = {};
};

/// A place among a program's uniforms that is filled at each draw, from a slot or a constant.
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

Shader generate(const Pass& pass, const Profile& profile);

}  // namespace texel::shader
