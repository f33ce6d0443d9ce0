#pragma once

#include <optional>
#include <vector>

#include "host/evaluate.h"
#include "host/expression.h"
#include "host/work.h"

namespace texel::host {

/// Cuts a job into groups, and takes each through three steps: it is bound to the graph, computed,
/// and stored. Computing does not look at the graph.
class Interpreter {
 public:
  Interpreter(const Subgraph& subgraph, std::span<const plan::Need> needs, Heap heap);

  /// Takes a share of all that one more group reads or is to store. False if there is none.
  bool bindNext(const Subgraph& subgraph, const Fetch& download);
  /// Computes the groups that are bound, and says whether they are done.
  bool advance(const IsTimeUpAfter& isTimeUp);
  /// Stores the exports that are done.
  void store();

 private:
  struct Value {
    Elements elements;
    int lastReader = plan::none;
    /// That of an export, or of a load that keeps what loops make of it.
    NodeRef node;
  };

  void add(int index, Group& group) const;
  [[nodiscard]] int sourceOf(int load) const;
  [[nodiscard]] Input inputOf(int load);
  [[nodiscard]] Elements outputFor(const Group& group) const;
  void start(const Group& group);
  void addAnchor(int index, Operands& operands);
  void release(const Group& group);

  const plan::Problem problem_;
  Heap heap_;
  std::vector<bool> isRoot_;
  std::vector<bool> isExport_;
  std::vector<Group> groups_;
  std::vector<Value> values_;
  /// How many groups have come this far.
  std::size_t bound_ = 0;
  std::size_t started_ = 0;
  std::size_t computed_ = 0;
  std::size_t stored_ = 0;
  std::optional<Expression> expression_;
  Work work_;
};

}  // namespace texel::host
