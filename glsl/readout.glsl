// Copies the elements of up to four tensors, in order and as bits, to some lines of the texture that
// is read back. Each tensor starts a line.

// After the first vector of `u`, each tensor has three: its first line, sampler, row length and
// flags; and then the `rows` and `lines` of library/storage.glsl.
uniform highp sampler2DArray s0;
uniform highp sampler2DArray s1;
uniform highp sampler2DArray s2;
uniform highp isampler2DArray s3;
layout(location = 0) out ivec4 target;

#define HOLDS_PIXELS 1
#define HAS_WHOLE_TEXELS 2

ivec4 bitsAt(ivec3 at, int source, bool holdsPixels) {
  if (source == 3) return texelFetch(s3, at, 0);
  vec4 fetched = vec4(0);
  if (source == 0) fetched = texelFetch(s0, at, 0);
  if (source == 1) fetched = texelFetch(s1, at, 0);
  if (source == 2) fetched = texelFetch(s2, at, 0);
  return holdsPixels ? ivec4(fetched * 255.0 + 0.5) : floatBitsToInt(fetched);
}

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  int own = 1 + 3 * (int(pixel.y >= u[4].x) + int(pixel.y >= u[7].x) + int(pixel.y >= u[10].x));
  ivec4 tensor = u[own], rows = u[own + 1], lines = u[own + 2];
  int rowLength = tensor.z;
  bool isWhole = (tensor.w & HAS_WHOLE_TEXELS) != 0;
  int row = 4 * ((pixel.y - tensor.x) * targetWidth + pixel.x);
  int column = peelShort(row, rowLength);
  ivec4 bits = ivec4(0);
  LOOP(lane, 0) {
    ivec3 at = anyTexel(anyRow(row, rows, lines), column >> 2, lines);
    ivec4 texel = bitsAt(at, tensor.y, (tensor.w & HOLDS_PIXELS) != 0);
    bits = isWhole ? texel : ivec4(bits.yzw, laneOf(texel, column & 3));
    row += int(column + 1 == rowLength);
    column = column + 1 == rowLength ? 0 : column + 1;
    UNTIL(lane, isWhole ? 1 : 4);
  }
  target = bits;
}
