// A stage is one draw's worth of a primitive, as the primitive sees it: a file of glsl/ and what
// that file refers to. The planner adds where operands are stored and what follows the result.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/view.h"
#include "shader/limits.h"
#include "shader/profile.h"
#include "shader/reach.h"
#include "shader/schedule.h"

namespace texel::shader {

/// What a stage's file defines. `Scalar` and `Texel` are float and vec4, or int and ivec4, by the
/// stage's dtype. A stage is also run for some lanes and rows past the end of its result. It
/// may take a row, or in the form `Element` an index, apart by `peelRow`, the quickest exact
/// `peel`.
enum class Form : std::uint8_t {
  Element,  ///< `Scalar compute(int index)`; never past the end.
  Texel,    ///< `Texel compute(int row, int column)`, where a column is four elements.
  /// `void compute(int firstRow, int column)`, which sets `tile[0]` to `tile[TILE - 1]` at its end.
  /// Until then it may use the `NamedTexels` of the macros `SUMS` and `FOR_SUMS`.
  Tile,
};

/// The functions through which a stage reads an operand called `x`. Reading out of range is
/// harmless, and gives garbage.
enum class Access : std::uint8_t {
  Elements,  ///< `x(int index)`.
  Texels,    ///< `x(int row, int column)`.
  /// As `Texels`, for an input that is read about once: elementwise work is done as it is read.
  /// `xOf(row, down, column)` reads below a row that is a multiple of the operand's alignment.
  FusedTexels,
  /// `ivec3 xRow(int row)`, then `xTexel(ivec3 start, int column)`, which is a bare fetch.
  ///
  /// The `xGroup` rows from each multiple of that constant share a start, from which
  /// `xNear(start, column, down, right)` fetches at constant offsets. `xAt(row, down, column)` does
  /// both, for a row that is a multiple of the operand's alignment.
  Rows,
  /// As `Rows`, but `xRow` too is cheap enough for an inner loop. A view is copied beforehand,
  /// unless it leaves the rows of each matrix consecutive: `ivec2 xMatrix(int matrix)` gives the
  /// row and the column at which one starts.
  StoredRows,
};

/// One of the primitive's inputs, or the result of one of its earlier stages.
struct Origin {
  bool isStage;
  int index;
};
constexpr Origin input(int index) { return {false, index}; }
constexpr Origin resultOf(int stage) { return {true, stage}; }

/// What the host makes of a weight before it is uploaded.
enum class WeightForm : std::uint8_t {
  AsItIs,
  Winograd,  ///< [3, 3, ...] becomes [4, 4, ...].
};

struct Operand {
  const char* name;
  Origin origin;
  Access access = Access::Elements;
  int rowLength = 1;      ///< Of the matrix as which it is read; `Elements` has none.
  int alignment = 1;      ///< The most that `xGroup` may be: 1, 2, 4 or 8.
  int matrixRows = 0;     ///< For `StoredRows`, if it is read as matrices of that many rows.
  float reads = 0;        ///< By one fragment; 0 if it may be as many as all its fetches.
  float places = 0;       ///< In the stage's code that read it; 0 if up to four for each row.
  bool isFactor = false;  ///< Scaling it scales the stage's result.
  /// The stage calls `xEnter(column)` before it reads that column of a tile's rows, so that what is
  /// the same in all of them is fetched once. That does nothing for a stored operand.
  bool announcesColumns = false;
  WeightForm form = WeightForm::AsItIs;
  std::optional<View> view = {};    ///< Of an earlier stage's result, if not all of it is read.
  std::optional<Reach> reach = {};  ///< None if any row of the result may need any of its rows.

  [[nodiscard]] bool isByRows() const {
    return access == Access::Rows || access == Access::StoredRows;
  }
};

/// What one fragment does, roughly. In the form `Element`, it is for one element.
struct Work {
  float fetches = 1;
  float instructions = 20;
  float length = 20;  ///< The instructions in its program.
  float registers = 24;

  /// Adds work that is done `times` times, and written in `places` places.
  constexpr void add(const Work& other, float times, float places) {
    fetches += times * other.fetches;
    instructions += times * other.instructions;
    length += places * other.length;
  }
};

/// A loop with that much in each of its turns.
constexpr Work loopOf(std::int64_t turns, float fetches, float instructions) {
  const auto count = static_cast<float>(turns);
  return {count * fetches, (count + 1) * instructions, 2 * instructions};
}

/// With what a stage can share a pass. Its files then have no globals but functions and arrays.
enum class Sharing : std::uint8_t {
  None,
  WithItsLike,  ///< With stages of its own structure. It has a tile of one row.
  /// With elementwise work too, and with what uses its result: row `r` of that needs only row `r`
  /// of each operand, which the stage, in the form `Texel`, reads by texel.
  ByRows,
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
  Work work = {};
  /// Its `work.fetches` at the very worst, if its loops depend on data; 0 if `work` is the worst.
  /// This decides how a draw is split, and not what it is expected to cost.
  float mostFetches = 0;
  Sharing sharing = Sharing::None;
  /// It has a tile of one row, and its files have no globals but functions and arrays, so that a
  /// pass which reads its result can call it instead.
  bool isInlinable = false;

  /// How many more fetches than expected a fragment may make.
  [[nodiscard]] float excessFetches() const {
    return std::max(mostFetches - work.fetches, 0.0F) * (form == Form::Element ? 4 : 1);
  }
};

using Stages = std::vector<Stage>;

/// Equal for stages that may share a program.
std::string structureOf(const Stage& stage);

/// The last stage so far, for the next one to read.
inline Origin lastOf(const Stages& stages) { return resultOf(static_cast<int>(stages.size()) - 1); }

/// What lowering knows of a value.
struct Value {
  DType dtype;
  int size;
  int rowLength;            ///< How it is likely to be stored.
  bool isConstant = false;  ///< It is on the host, and likely to stay as it is.
  float fusedLength = 0;    ///< Of the elementwise work that its only reader may have to do for it.
};

struct Context {
  const Limits& limits;
  const Profile& profile;
  std::vector<Value> inputs;
  Value output;
};

}  // namespace texel::shader
