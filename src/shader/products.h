// What matmuls and convolutions are built from.
#pragma once

#include "graph/primitives/basic.h"
#include "graph/primitives/window.h"
#include "shader/stage.h"

namespace texel::shader {

/// Gives [parts, batch, rows, columns], with the rows of several matrices padded to whole tiles.
Stage productStage(const MatMul& product, const Schedule& schedule, Origin a, Origin b,
                   DType dtype);

bool suitsWinograd(const Convolution& convolution, const Context& context);
Stages winogradStages(const Convolution& convolution, const Schedule& schedule);

}  // namespace texel::shader
