// All that the planner knows of a job. It holds no node, and its bytes are the key of the plan
// cache, so a plan cannot depend on anything that its key leaves out.
#pragma once

#include <span>
#include <vector>

#include "core/key.h"
#include "core/pause.h"
#include "graph/subgraph.h"
#include "ir/options.h"

namespace texel::plan {

inline constexpr int none = -1;

/// What becomes of an operation's value after the job.
enum class Need : std::uint8_t {
  None,
  /// It may yet be asked for: inside tf.tidy every temporary has a handle. It is exported if it has
  /// to be stored anyway, and otherwise keeps its recipe.
  Held,
  Stored,  ///< Later work counts on it.
  Result,  ///< As `Stored`, and it is what was asked for.
};

/// A scalar is one number on the host.
enum class Origin : std::uint8_t { Computed, Scalar, Host, Device };

/// The fields of an operation that are plain bytes.
struct Facts {
  DType dtype;
  int size;
  int rowLength;
  int firstInput;
  int inputCount;
  int uses;
  /// In which its weights are uploaded, if they come from the host as they are.
  Format weightsFormat = Format::Float32;
  Origin origin;
  Need need;
  bool isPartial;  ///< See `Definition`.
  /// It is a view of a small part of a large host array, such as one batch of a data set. That is
  /// uploaded by itself, so the view's offset is left out.
  bool isExcerpt = false;
};

/// How a device holds an input.
struct Placement {
  Layout layout = {};
  int rowCapacity = 0;  ///< See `Storage`. It is 0 too if another input shares the texture.
};

/// One node of the job. An input's primitive is `Leaf`.
struct Operation : Facts {
  Primitive primitive = {};
  Placement placement = {};

  template <typename Kind>
  [[nodiscard]] const Kind* as() const {
    return std::get_if<Kind>(&primitive);
  }
  [[nodiscard]] bool isInput() const { return origin != Origin::Computed; }
  [[nodiscard]] bool isOnHost() const { return isInput() && origin != Origin::Device; }
  [[nodiscard]] bool mustBeStored() const { return need >= Need::Stored; }
  /// See `concatOrGrow`.
  [[nodiscard]] bool grows() const { return as<Concat>() && as<Concat>()->grows; }
  /// Whether its primitive has stages, around which a pass is built.
  [[nodiscard]] bool isAnchor() const { return !isInput() && !as<View>() && !as<Elementwise>(); }
};

class Problem {
 public:
  /// Operations have the numbers of the subgraph's nodes, and there is a need for each.
  /// Weights are looked through once, which takes time.
  Problem(const Subgraph& subgraph, std::span<const Need> needs, Options options,
          const IsTimeUp& isTimeUp = nullptr);

  /// Whether the time ran out. It is then of no use, but the next one gets further.
  [[nodiscard]] bool isCutShort() const { return isCutShort_; }
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] int size() const { return static_cast<int>(operations_.size()); }
  [[nodiscard]] const Operation& operator[](int index) const { return operations_[index]; }
  [[nodiscard]] std::span<const int> inputs(int index) const {
    return std::span(edges_).subspan(operations_[index].firstInput, operations_[index].inputCount);
  }

  /// Which input of an operation is its weights: a filter, a product's right side, or a table.
  [[nodiscard]] int weightsInputOf(int reader) const;
  /// The host input that is all of an operation's weights, or of which they are a view that is
  /// about as large.
  [[nodiscard]] int hostWeightsOf(int reader) const;

  void writeTo(Key& key) const;

 private:
  void findExcerpt(int index, const Subgraph& subgraph);

  Options options_;
  std::vector<Operation> operations_;
  std::vector<int> edges_;
  bool isCutShort_ = false;
};

/// For a subgraph of which nothing but the targets is wanted.
std::vector<Need> needsOfTargets(const Subgraph& subgraph);

/// The tuning counts by its address, so whoever keeps the key must keep that too.
void writeTo(Key& key, const Options& options);

}  // namespace texel::plan
