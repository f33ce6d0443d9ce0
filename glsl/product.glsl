// What matmul and convolution share: four rows of weights, which one texel of inputs multiplies.
// Where a sum ends within a texel, only `lanes` rows exist, and the garbage after them is not used.

// FETCH(j) gives the j-th row of weights.
#define LOAD_WEIGHTS(FETCH) \
  Texel w0 = FETCH(0); \
  Texel w1 = lanes > 1 ? FETCH(1) : w0; \
  Texel w2 = lanes > 2 ? FETCH(2) : w0; \
  Texel w3 = lanes > 3 ? FETCH(3) : w0

// One term after another, so that each is a single multiply-add. As four statements, it would take
// a third longer on SwiftShader.
#define ADD_PRODUCTS(sum, v) \
  sum = sum + w0 * v.x + (lanes > 1 ? w1 * v.y : Texel(0)) + (lanes > 2 ? w2 * v.z : Texel(0)) + \
        (lanes > 3 ? w3 * v.w : Texel(0))
