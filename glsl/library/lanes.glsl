// Picking values and lanes. Both sides of a selection may be garbage or NaN; neither leaks.

// Lane by lane, because on Metal `mix` by booleans blends the two sides.
vec4 select(bvec4 condition, vec4 a, vec4 b) {
  return vec4(condition.x ? a.x : b.x, condition.y ? a.y : b.y, condition.z ? a.z : b.z, condition.w ? a.w : b.w);
}

ivec4 select(bvec4 condition, ivec4 a, ivec4 b) {
  return ivec4(condition.x ? a.x : b.x, condition.y ? a.y : b.y, condition.z ? a.z : b.z, condition.w ? a.w : b.w);
}

// Some drivers get a vector wrong when a variable indexes it. ANGLE makes branches of a nested
// `?:`, and SwiftShader takes minutes to compile a few hundred of those.
float laneOf(vec4 v, int lane) {
  float low = lane == 0 ? v.x : v.y, high = lane == 2 ? v.z : v.w;
  return lane < 2 ? low : high;
}
int laneOf(ivec4 v, int lane) {
  int low = lane == 0 ? v.x : v.y, high = lane == 2 ? v.z : v.w;
  return lane < 2 ? low : high;
}

// A neighbour without weight may be infinite, or lie past the end of an image.
vec4 blend(vec4 a, vec4 b, float fraction) { return fraction == 0.0 ? a : a + (b - a) * fraction; }

// Which lanes of a texel hold elements, in a row of `count` elements.
bvec4 lanesBelow(int count, int column) {
  return lessThan(ivec4(0, 1, 2, 3), ivec4(count - column * 4));
}

// Which lanes of a texel hold elements `low` up to, but without, `low + count` of their row.
bvec4 lanesWithin(int column, int low, int count) {
  return lessThan(uvec4(ivec4(0, 1, 2, 3) + (column * 4 - low)), uvec4(count));
}

// Whether 0 <= index < count.
bool within(int index, int count) { return uint(index) < uint(count); }
bool within(ivec2 index, ivec2 count) { return all(lessThan(uvec2(index), uvec2(count))); }

// Takes the innermost coordinate off a flat index.
int peel(inout int index, int extent) {
  int outer = int(uint(index) / uint(extent));
  int coordinate = index - outer * extent;
  index = outer;
  return coordinate;
}

// As `peel`, for an index below 2^20, in a fifth of the instructions: GPUs cannot divide integers.
// The quotient lies at least 0.5 / extent from a whole number, which is more than it can be off by.
int peelShort(inout int index, int extent) {
  int outer = int((float(index) + 0.5) / float(extent));
  int coordinate = index - outer * extent;
  index = outer;
  return coordinate;
}

void transposeTexels(inout vec4 a, inout vec4 b, inout vec4 c, inout vec4 d) {
  mat4 m = transpose(mat4(a, b, c, d));
  a = m[0], b = m[1], c = m[2], d = m[3];
}

void transposeTexels(inout ivec4 a, inout ivec4 b, inout ivec4 c, inout ivec4 d) {
  ivec4 x = ivec4(a.x, b.x, c.x, d.x), y = ivec4(a.y, b.y, c.y, d.y), z = ivec4(a.z, b.z, c.z, d.z);
  d = ivec4(a.w, b.w, c.w, d.w);
  a = x, b = y, c = z;
}
