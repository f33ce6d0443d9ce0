// Weights that are stored as levels; see Grid in src/core/encoding.h. A `grid` holds its three
// numbers and then `levels`. A `fraction` is a level over `levels`.

vec4 onGrid(vec4 fraction, vec4 grid) {
  return (floor(fraction * grid.w + 0.5) - grid.x) * grid.y + grid.z;
}

// For a sum of products: one addition for each weight, and the scale once for the sum.
vec4 unscaledOnGrid(vec4 fraction, vec4 grid) { return fraction + (grid.z / grid.y - grid.x) / grid.w; }
float scaleOfGrid(vec4 grid) { return grid.y * grid.w; }
