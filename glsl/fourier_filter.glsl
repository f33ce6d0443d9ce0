// Multiplies spectra by the filter's, which follows the last pair. The product is conjugated and
// scaled, so that a forward transform and another conjugation invert it.

vec4 compute(int row, int column) {
  int k = int(uint(row) % uint(workLength));
  vec2 response = points(pairs * workLength + k, 0).xy * refinedQuotient(vec4(1), vec4(workLength)).x;
  return complexProduct(points(row, 0), response) * vec4(1, -1, 1, -1);
}
