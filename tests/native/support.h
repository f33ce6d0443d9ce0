// Building tensors, and computing them on the host or planning them for a device.
#pragma once

#include <vector>

#include "graph/tensor.h"
#include "plan/plan.h"

namespace texel::test {

Tensor floats(const std::vector<float>& elements, Shape shape);
Tensor integers(const std::vector<int>& elements, Shape shape);
/// Small whole numbers in no simple order, whose sums and products are exact.
Tensor sample(const Shape& shape, DType dtype = DType::Float32);

/// Computes a real tensor with the host loops. Any dtype's elements come as doubles.
std::vector<double> valuesOf(const Tensor& tensor);

/// A device of that family, with eight targets.
plan::Options optionsFor(std::string_view profile);

/// The plan that computes just this tensor.
plan::Plan planOf(const Tensor& tensor, const plan::Options& options = {});

}  // namespace texel::test
