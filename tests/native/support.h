// Building tensors, and computing them on the host or planning them for a device.
#pragma once

#include <vector>

#include "graph/tensor.h"
#include "ir/program.h"

namespace texel::test {

Tensor floats(const std::vector<float>& elements, Shape shape);
Tensor integers(const std::vector<int>& elements, Shape shape);
/// Small whole numbers in no simple order, whose sums and products are exact.
Tensor sample(const Shape& shape, DType dtype = DType::Float32);

/// Has a leaf's elements lie outside the heap, as those of a large JavaScript array do. The words
/// that are read from there are added to `wordsRead`.
Tensor outside(Tensor tensor, int* wordsRead = nullptr);

/// Computes a real tensor with the host loops. Any dtype's elements come as doubles.
std::vector<double> valuesOf(const Tensor& tensor);

/// A device of that family, with eight targets.
plan::Options optionsFor(std::string_view profile);

/// That of computing just these tensors.
plan::Problem problemOf(const std::vector<Tensor>& tensors, const plan::Options& options = {});

/// The program that computes some tensors, with its problem.
struct Plan {
  Plan(const std::vector<Tensor>& tensors, const plan::Options& options = {});
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  [[nodiscard]] shader::Shader shaderOf(std::size_t pass) const;
  [[nodiscard]] float microseconds() const;

  plan::Problem problem;
  plan::Program program;
};

inline Plan planOf(const Tensor& tensor, const plan::Options& options = {}) {
  return {{tensor}, options};
}

}  // namespace texel::test
