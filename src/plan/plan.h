// A plan is pure data about a subgraph's structure, so one serves every frame of a model.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "graph/subgraph.h"
#include "plan/device.h"
#include "shader/pass.h"

namespace texel::plan {

struct Options {
  Limits limits = {};
  Profile profile = profileNamed("unknown");
  bool fuses = true;
  bool usesHalf = false;

  bool operator==(const Options&) const = default;
};

/// A texture that a plan reads or writes.
struct Slot {
  enum class Kind : std::uint8_t {
    Result,   ///< A node's own storage, which lives as long as the node.
    Upload,   ///< A copy of a host node, through `view` if there is one, kept with the node.
    Scratch,  ///< Needed only until step `lastUse`.
  };

  Kind kind;
  int node;
  Layout layout;
  std::optional<View> view = {};
  int lastUse = 0;
};

struct Step {
  shader::Shader shader;  ///< Samplers are bound to slots, and constants to nodes.
  std::shared_ptr<Program> program = {};
  std::vector<int> outputs;  ///< Slots, all with one layout.
  int tile;
  std::int64_t fetches;    ///< About how many each fragment makes.
  std::vector<int> nodes;  ///< All that the step computes, for `explain`.
};

struct Plan {
  std::vector<Slot> slots;
  std::vector<Step> steps;
};

/// How a node that is ready can be read on the device; no layout means from the host.
std::optional<Layout> residentLayout(const Node& node);

/// Plans the nodes that are not ready. Those marked in `stored` are not fused away.
Plan makePlan(const Subgraph& subgraph, const std::vector<bool>& stored, const Options& options);

}  // namespace texel::plan
