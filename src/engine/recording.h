#pragma once

#include <span>
#include <vector>

#include "graph/node.h"

namespace texel {

/// Stands for an argument, or for a variable's value, while a function is recorded.
Tensor placeholder(const Shape& shape, DType dtype);

/// The graph of a captured function, from placeholders to results, as a list of steps.
class Recording {
 public:
  /// A replay repeats the work that depends on a parameter, and that of all nodes from the serial
  /// number `firstRepeated` on. It shares the other nodes.
  Recording(std::span<const Tensor> parameters, std::span<const Tensor> results,
            std::uint64_t firstRepeated = UINT64_MAX);

  /// The parameters that the results depend on, by their place in the constructor's list.
  [[nodiscard]] const std::vector<int>& usedParameters() const { return used_; }
  /// The shared nodes that are still to be computed.
  [[nodiscard]] std::vector<NodeRef> constants() const;
  /// The nodes that a replay makes.
  [[nodiscard]] int size() const { return static_cast<int>(steps_.size()); }
  /// Whether all its nodes have fewer elements than that, and the shared ones are at hand.
  [[nodiscard]] bool suitsHost(int threshold) const;

  /// Gives the results, still to be computed, for one argument for each used parameter.
  [[nodiscard]] std::vector<Tensor> replay(std::span<const Tensor> arguments) const;

 private:
  /// A tensor whose nodes are given by their slots.
  struct Port {
    Shape shape;
    DType dtype;
    int real;
    int imaginary;
  };

  struct Step {
    int slot;
    Definition definition;  ///< Without its inputs.
    std::vector<int> inputs;
  };

  std::vector<NodeRef> slots_;  ///< One for each node. Only the shared ones are filled.
  std::vector<Step> steps_;     ///< Inputs before their users.
  std::vector<Port> parameters_;
  std::vector<Port> results_;
  std::vector<int> used_;
  int largestSize_ = 0;
};

}  // namespace texel
