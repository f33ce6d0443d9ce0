// Each file of kernels ends with a table, which its function here returns.
#pragma once

#include "kernels/kernel.h"

namespace texel::kernels {

Family creationKernels();
Family operatorKernels();
Family elementwiseKernels();
Family batchNormKernels();
Family movementKernels();
Family slicingKernels();
Family reductionKernels();
Family productKernels();
Family einsumKernels();

// Windows
Family convolutionKernels();
Family poolKernels();
Family dilationKernels();
Family localResponseKernels();

// Images
Family pixelKernels();
Family resamplingKernels();
Family spectralKernels();

// Indexing and ordering
Family indexingKernels();
Family orderingKernels();
Family scanKernels();

// On the host
Family suppressionKernels();
Family uniqueKernels();
Family sparseKernels();
Family raggedKernels();
Family stringKernels();

}  // namespace texel::kernels
