#pragma once

#include <span>
#include <vector>

#include "graph/node.h"

namespace texel {

/// Stands for an argument, or for a variable's value, while a function is recorded.
Tensor placeholder(const Shape& shape, DType dtype);

/// The graph of a captured function, from placeholders to results.
class Recording {
 public:
  Recording(std::vector<Tensor> parameters, std::vector<Tensor> results);

  /// The parameters that the results depend on, by their place in the constructor's list.
  [[nodiscard]] std::vector<int> usedParameters() const;
  /// The nodes that the results need and that depend on no parameter, and so are computed once.
  [[nodiscard]] const std::vector<NodeRef>& constants() const { return constants_; }

  /// Gives the results, still to be computed, for one argument for each used parameter.
  [[nodiscard]] std::vector<Tensor> replay(std::span<const Tensor> arguments) const;

 private:
  std::vector<Tensor> parameters_;
  std::vector<Tensor> results_;
  std::vector<NodeRef> constants_;
  std::vector<Node*> dependent_;  ///< Inputs before their users; `results_` keeps them alive.
};

}  // namespace texel
