// A stage is one draw's worth of a primitive, as the primitive sees it: a file of glsl/ and what
// that file refers to. The planner adds where operands are stored and what follows the result.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/view.h"
#include "shader/limits.h"
#include "shader/profile.h"

namespace texel::shader {

/// What a stage's file defines. `Scalar` and `Texel` are float and vec4, or int and ivec4, by the
/// stage's dtype. A stage is also run for some lanes and rows past the end of its result.
enum class Form : std::uint8_t {
  Element,  ///< `Scalar compute(int index)`; never past the end.
  Texel,    ///< `Texel compute(int row, int column)`, where a column is four elements.
  Tile,     ///< `void compute(int firstRow, int column)`, which sets `tile[0]` to `tile[TILE - 1]`.
};

/// The functions through which a stage reads an operand called `x`. Reading out of range is
/// harmless, and gives garbage.
enum class Access : std::uint8_t {
  Elements,  ///< `x(int index)`.
  Texels,    ///< `x(int row, int column)`.
  /// As `Texels`, for an input that is read about once: elementwise work is done as it is read.
  FusedTexels,
  /// `ivec3 xRow(int row)`, then `xTexel(ivec3 row, int column)`, which is a bare fetch.
  Rows,
  /// As `Rows`, but `xRow` too is cheap enough for an inner loop. A view is copied beforehand.
  StoredRows,
};

/// One of the primitive's inputs, or the result of one of its earlier stages.
struct Origin {
  bool isStage;
  int index;
};
constexpr Origin input(int index) { return {false, index}; }
constexpr Origin resultOf(int stage) { return {true, stage}; }

struct Operand {
  const char* name;
  Origin origin;
  Access access = Access::Elements;
  int rowLength = 1;  ///< Of the matrix as which it is read; `Elements` has none.
};

template <typename Value>
struct Named {
  const char* name;
  Value value;
};

struct Stage {
  std::vector<const char*> files;  ///< Names within glsl/, without the ending.
  Form form = Form::Element;
  DType dtype = DType::Float32;
  int size = 0;
  int rowLength = 0;                   ///< `Element` may leave it 0, for the planner to choose.
  int tile = 1;                        ///< A power of two, at most `Limits::targets`.
  std::vector<Operand> operands = {};  ///< At most eight.
  /// Macros. Each combination is a program of its own, so no size belongs here.
  std::vector<Named<std::string>> defines = {};
  /// Uniforms. They are macros too: nothing else in the file may share a name with one.
  std::vector<Named<int>> integers = {};
  std::vector<Named<float>> floats = {};
  /// About how many fetches a fragment makes; a long draw is split by this.
  std::int64_t fetches = 256;
  /// Row `r` of the result needs only row `r` of each operand. The stage, in the form `Texel`,
  /// reads them by texel and defines nothing but `compute`. Such stages can share a pass.
  bool readsOwnRow = false;
};

using Stages = std::vector<Stage>;

/// The last stage so far, for the next one to read.
inline Origin lastOf(const Stages& stages) { return resultOf(static_cast<int>(stages.size()) - 1); }

/// What lowering knows of a value.
struct Value {
  DType dtype;
  int size;
  int rowLength;  ///< How it is likely to be stored.
};

struct Context {
  Limits limits;
  Profile profile;
  std::vector<Value> inputs;
  Value output;
};

}  // namespace texel::shader
