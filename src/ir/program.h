// The one form in which the planner's steps see their work: values, and the passes that write them.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ir/problem.h"
#include "shader/cost.h"

namespace texel::plan {

/// What the host does to an input's elements to make a constant of them, in this order.
struct Derivation {
  std::optional<View> view = {};
  shader::WeightForm form = shader::WeightForm::AsItIs;

  bool operator==(const Derivation&) const = default;
};

struct Value {
  enum class Kind : std::uint8_t {
    Input,      ///< On the device already.
    Constant,   ///< Derived from a host input or an excerpt of one, once, and kept with that.
    Temporary,  ///< Gone after its last use. One that no pass writes was inlined or replaced.
    Export,     ///< Left in its operation's node. Later jobs count on nothing else.
  };

  Kind kind;
  int operation;  ///< Whose elements it holds; none for what passes between stages.
  Layout layout;
  Derivation derivation = {};
  int weightsOf = none;  ///< The operation whose `weightsFormat` a constant has.
  int keptRows = 0;      ///< Of a tensor that grows, those that it had before.
  int base = none;       ///< The input that holds those rows, and whose texture it shares.
  int stripRows = 0;     ///< If it is drawn in strips, the most rows that it holds at a time.

  [[nodiscard]] Layout stored() const {
    Layout held = layout;
    if (stripRows > 0) held.size = stripRows * layout.rowLength;
    return held;
  }
};

/// The schedules of a primitive that has several, for `explain` and `tune`.
struct Ranking {
  struct Entry {
    std::string schedule;
    float microseconds;
  };

  std::string work;
  std::vector<Entry> entries;  ///< The chosen one, and then the others from the best.
};

struct Pass {
  std::shared_ptr<shader::Pass> body;  ///< The strips of one pass share it.
  std::vector<int> outputs;            ///< A value for each part that is written.
  Rows rows;                           ///< Those of them that it writes.
  int origin = 0;                      ///< The first row of the strip that it reads, if any.
  std::vector<int> operations = {};    ///< All that it computes.
  std::shared_ptr<const Ranking> ranking = {};
};

/// How much larger than its layout a texture may be.
enum class Fit : std::uint8_t {
  Loose,  ///< For a temporary.
  Close,
  Exact,  ///< For the outputs of one draw, which must be of one size.
  Roomy,  ///< With lines to grow into; for equal layouts, of one size.
};

/// One texture, and the values that take turns in it, of which the first is the largest.
struct Allocation {
  std::vector<int> values;
  Fit fit;
};

/// What the cost function decided for an operation. A later plan may follow it.
struct Decision {
  shader::Schedule schedule = {};
  unsigned inlined = 0;  ///< A bit for each of the passes that end in the operation.
};

using Decisions = std::vector<Decision>;

/// What the steps have settled for one operation.
struct Treatment {
  shader::Stages stages;                   ///< An anchor's.
  std::shared_ptr<const Ranking> ranking;  ///< None if there was only one way.
  bool isRoot = false;     ///< It ends a pass. Any other is worked into each pass that uses it.
  bool isRounded = false;  ///< It is stored as halves.
  int value = none;        ///< That holds it, if it is a root or is on the device.
};

struct Program {
  const Problem& problem;
  const Decisions* precedent = nullptr;  ///< It is followed as far as is possible.
  std::vector<Treatment> treatments = {};
  Decisions decisions = {};
  std::vector<Value> values = {};
  std::vector<Pass> passes = {};
  std::vector<Allocation> allocations = {};
  Optimizations applied = {};  ///< Those that have changed it.

  [[nodiscard]] const Options& options() const { return problem.options(); }
  /// Of a pass; a tensor that grows counts as if its old rows were in place.
  [[nodiscard]] shader::Cost costOf(const Pass& pass) const;
};

/// The numbers of the passes that first and last write a value, and last read it.
struct Lifetime {
  int firstWrite = none;
  int lastWrite = none;
  int lastRead = none;

  [[nodiscard]] int end() const { return std::max(lastWrite, lastRead); }
};

std::vector<Lifetime> lifetimesIn(const Program& program);

/// Each term of a pass, with those of an inlined value in place of its load.
std::vector<const shader::Term*> termsOf(const shader::Pass& pass);
/// The value of each load from a texture.
std::vector<int> valuesReadBy(const shader::Pass& pass);
bool overlap(const std::vector<int>& values, const std::vector<int>& others);

/// Which rows of one of its loads a part needs, if that is known. See `forEachLoad`.
std::optional<shader::Reach> reachOf(const shader::Part& part, const shader::Load& load,
                                     const shader::Operand* operand);
/// The rows of a value that a pass needs, if it has one part, loads that once, and they are known.
std::optional<Rows> rowsNeeded(const Pass& pass, int value);

/// Whether a load gives all of each row one element, that of the row's number.
bool repeatsAlongRows(const shader::Load& load, int rowLength);

/// Every device has this many samplers, and vectors of uniforms.
inline constexpr int maxSamplers = 16;
inline constexpr int maxUniformVectors = 224;
/// Of a pass that is merged from several. A term takes at most one vector, and a load a few.
inline constexpr int maxMergedTerms = 128;

bool fitsOneProgram(const shader::Pass& pass);

}  // namespace texel::plan
