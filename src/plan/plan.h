// A plan is pure data about a subgraph's structure, so one serves every frame of a model.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "graph/subgraph.h"
#include "plan/device.h"
#include "shader/cost.h"

namespace texel::plan {

inline constexpr int none = -1;

/// A schedule's name, and the text that stands for a primitive with its sizes.
struct Pick {
  std::string work;
  std::string schedule;
};

struct Options {
  Limits limits = {};
  Profile profile = profileNamed("unknown");
  bool fuses = true;
  bool usesHalf = false;
  bool storesHalves = true;  ///< Whether the device reads weights in these formats exactly.
  bool storesGrids = true;
  /// Weights are about to change, so nothing is derived from them.
  bool isTraining = false;
  /// Schedules that were measured to be the fastest. They overrule the cost function.
  std::shared_ptr<const std::vector<Pick>> tuning = {};

  bool operator==(const Options&) const = default;
};

/// What the host does to a node's elements as it uploads them, in this order.
struct Recipe {
  std::optional<View> view = {};
  int factors = none;  ///< A node, each of whose elements multiplies one column.
  shader::WeightForm form = shader::WeightForm::AsItIs;

  bool operator==(const Recipe&) const = default;
};

/// A texture that a plan reads or writes.
struct Slot {
  enum class Kind : std::uint8_t {
    Result,   ///< A node's own storage, which lives as long as the node.
    Upload,   ///< Made by `recipe` from a host node or an excerpt of one, and kept with that.
    Scratch,  ///< Needed only until step `lastUse`.
    Unused,   ///< Its pass was folded, cut into strips, or writes into a concat's texture.
  };

  Kind kind;
  int node;
  Layout layout;
  Recipe recipe = {};
  bool isKept = false;  ///< It is a result that is needed after the plan.
  bool grows = false;   ///< Its texture is to have room for more rows.
  int base = none;      ///< The slot whose rows it starts with, and whose texture it may share.
  int room = none;      ///< The slot by whose layout its texture is chosen; see rooms.h.
  bool isLastInRoom = false;
  int lastWrite = none;
  int lastUse = 0;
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

struct Step {
  shader::Shader shader;  ///< Samplers are bound to slots, and constants to nodes.
  std::shared_ptr<Program> program = {};
  std::vector<int> outputs;  ///< Slots, all with one layout.
  int tile;
  std::int64_t fetches;  ///< `work`, as if it were all fetches.
  shader::Work work;     ///< Of each fragment.
  shader::Cost cost;
  std::vector<int> nodes;  ///< All that the step computes, for `explain`.
  std::shared_ptr<const Ranking> ranking;
  /// From its own rows to those that it needs of the step before it; empty if that cannot be told.
  std::vector<shader::Reach> reaches = {};
  std::optional<shader::Rows> rows = {};  ///< Of its output, if it does not draw them all.
};

/// What the cost function decided for a node.
struct Decision {
  shader::Schedule schedule;
  unsigned folds = 0;  ///< A bit for each of the passes that end in the node: whether it is folded.
};

using Decisions = std::vector<Decision>;

struct Plan {
  std::vector<Slot> slots;
  std::vector<Step> steps;
  Decisions decisions;

  [[nodiscard]] float microseconds() const {
    float total = 0;
    for (const Step& step : steps) total += step.cost.microseconds;
    return total;
  }
};

class ShaderCache;

/// How a node that is ready can be read on the device; no layout means from the host.
std::optional<Layout> residentLayout(const Node& node);

/// Plans the nodes that are not ready. Those marked in `stored` are not fused away. With `shaders`,
/// steps have programs in place of sources. A `precedent` is followed as far as is possible.
Plan makePlan(const Subgraph& subgraph, const std::vector<bool>& stored, const Options& options,
              ShaderCache* shaders = nullptr, const Decisions* precedent = nullptr);

}  // namespace texel::plan
