#include "graph/matmul.h"
#include "graph/movement.h"
#include "kernels/activation.h"
#include "kernels/families.h"

namespace texel::kernels {
namespace {

Tensor product(const Call& call) {
  const auto operand = [&](Key name, Key transposed) {
    return call.flag(transposed) ? moveAxis(call.input(name), -1, -2) : call.input(name);
  };
  return matmul(operand("a", "transposeA"), operand("b", "transposeB"));
}

constexpr Kernel table[] = {
    {"BatchMatMul", [](const Call& call) { return Outputs{product(call)}; }},
    {"_FusedMatMul",
     [](const Call& call) { return Outputs{biasAndActivate(product(call), call)}; }},
};

}  // namespace

Family productKernels() { return table; }

}  // namespace texel::kernels
