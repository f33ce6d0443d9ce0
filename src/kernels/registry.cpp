#include "kernels/families.h"

namespace texel::kernels {
namespace {

// clang-format off
constexpr Family (*families[])() = {
    creationKernels, operatorKernels, elementwiseKernels, movementKernels, slicingKernels,
    reductionKernels, productKernels, einsumKernels,
    // Windows
    convolutionKernels, poolKernels, dilationKernels, localResponseKernels, batchNormKernels,

    // Images
    pixelKernels, resamplingKernels, spectralKernels,

    // Indexing and ordering
    indexingKernels, orderingKernels, scanKernels,

    // On the host
    suppressionKernels, uniqueKernels, sparseKernels, raggedKernels, stringKernels,

};
// clang-format on

}  // namespace

const std::vector<Kernel>& registry() {
  static const std::vector<Kernel> kernels = [] {
    std::vector<Kernel> all;
    for (const auto family : families) std::ranges::copy(family(), std::back_inserter(all));
    return all;
  }();
  return kernels;
}

}  // namespace texel::kernels
