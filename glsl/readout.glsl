// Copies a tensor's elements, in order and as bits, to some lines of the texture that is read back.

uniform ivec4 u[4];
uniform highp sampler2DArray s0;
uniform highp isampler2DArray s1;
layout(location = 0) out ivec4 target;

#define targetWidth u[0].x
#define firstTargetLine u[0].y
#define size u[0].z
#define rowLength u[0].w
// As library/storage.glsl takes them.
#define storedRows u[1]
#define storedLines u[2]
#define holdsIntegers (u[3].x != 0)
#define holdsPixels (u[3].y != 0)

int elementAt(int index) {
  int row = min(index, size - 1);
  int column = peel(row, rowLength);
  ivec3 at = anyTexel(anyRow(row, storedRows, storedLines), column >> 2, storedLines);
  if (holdsIntegers) return laneOf(texelFetch(s1, at, 0), column & 3);
  vec4 fetched = texelFetch(s0, at, 0);
  return laneOf(holdsPixels ? ivec4(fetched * 255.0 + 0.5) : floatBitsToInt(fetched), column & 3);
}

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  int first = 4 * ((pixel.y - firstTargetLine) * targetWidth + pixel.x);
  target = ivec4(elementAt(first), elementAt(first + 1), elementAt(first + 2), elementAt(first + 3));
}
