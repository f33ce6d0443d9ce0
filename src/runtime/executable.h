// A finished plan. It is pure data about a problem, so one serves every frame of a model, and
// running it decides nothing.
#pragma once

#include "runtime/shader_cache.h"

namespace texel::plan {

/// A pass as it is drawn.
struct Dispatch : Code {
  std::vector<int> outputs;
  Rows rows;  ///< Of what its outputs hold.
  int tile;
  std::int64_t fetches;  ///< `work` at the very worst, as if it were all fetches.
  shader::Work work;     ///< Of each fragment.
  shader::Cost cost;
  std::vector<int> operations;  ///< All that it computes, for `explain`.
  std::shared_ptr<const Ranking> ranking;
};

struct Executable {
  Executable(Program program, ShaderCache& shaders);

  std::vector<Value> values;
  std::vector<Lifetime> lifetimes;  ///< Of each value, by the numbers of the dispatches.
  std::vector<Allocation> allocations;
  std::vector<int> allocationOf;  ///< For each value that is written.
  std::vector<Dispatch> dispatches;
  Decisions decisions;
  Optimizations applied;
  float microseconds = 0;

  /// Asking for any program's status waits for the compiler, so all are submitted before that.
  void startLinking() const {
    for (const Dispatch& dispatch : dispatches) dispatch.program->startLinking();
  }

  /// Calls `visit(operation, layout)` for each.
  void forEachExport(const auto& visit) const {
    for (const Value& value : values) {
      if (value.kind == Value::Kind::Export) visit(value.operation, value.layout);
    }
  }
};

}  // namespace texel::plan
