// Where stock keeps a tensor's elements in a texture. Custom shaders can tell: a read past an edge
// is clamped to that texture, and `resultUV` is a place in it.
import {util} from '@tensorflow/tfjs-core';

export interface Layout {
  shape: number[];
  /** A texel is a block of two rows by two columns, and not one element. */
  isPacked: boolean;
  /** Texels lie in row-major order. */
  height: number;
  width: number;
}

/** The shape whose elements are the blocks of a packed tensor. */
export function blocksOf(shape: number[]): number[] {
  return shape.map((extent, axis) => (axis >= shape.length - 2 ? Math.ceil(extent / 2) : extent));
}

/** The tensor as a matrix, if one fits: all axes but the last as rows, or else the first alone. */
function matrixOf(shape: number[], limit: number): number[] | undefined {
  const axes = shape.length === 2 ? shape : shape.filter((extent) => extent !== 1);
  const size = util.sizeFromShape(axes);
  if (axes.length > 4) return undefined;
  const widths = axes.length < 2 ? [size] : [axes[axes.length - 1], size / axes[0]];
  return widths.map((width) => [size / width, width]).find((sides) => Math.max(...sides) <= limit);
}

function packedMatrixOf(shape: number[], limit: number): number[] | undefined {
  const even = shape.map((extent, axis) => extent + (axis >= shape.length - 2 ? extent % 2 : 0));
  const elements = matrixOf(even.length === 1 ? [2, ...even] : even, 2 * limit);
  return elements?.map((side) => Math.ceil(side / 2));
}

/** `limit` is the device's largest side of a texture. */
export function layoutOf(shape: number[], isPacked: boolean, limit: number): Layout {
  const texels = util.sizeFromShape(isPacked ? blocksOf(shape) : shape);
  if (texels === 0) return {shape, isPacked, height: 1, width: 1};
  const [height, width] =
    (isPacked ? packedMatrixOf : matrixOf)(shape, limit) ?? util.sizeToSquarishShape(texels);
  if (Math.max(height, width) > limit) {
    throw new Error(`A custom program cannot take [${shape}]: a texture's limit is ${limit} here`);
  }
  return {shape, isPacked, height, width};
}

const CONVERSION = `#version 300 es
precision highp float;
precision highp int;
uniform highp sampler2D source;
uniform int width, rows, columns, size, isPacked;
out vec4 result;
vec4 texel(int index) {
  int sourceWidth = textureSize(source, 0).x;
  return texelFetch(source, ivec2(index % sourceWidth, index / sourceWidth), 0);
}
float lane(vec4 lanes, int index) {
  vec2 pair = (index & 2) == 0 ? lanes.xy : lanes.zw;
  return (index & 1) == 0 ? pair.x : pair.y;
}
#define PLACE (int(gl_FragCoord.y) * width + int(gl_FragCoord.x))
#define ACROSS ((columns + 1) / 2)
#define DOWN ((rows + 1) / 2)`;

/** From the layout of `dataToGPU`, four elements in order to a texel, to stock's. */
export const TO_STOCK = `${CONVERSION}
float element(int index) { return index < size ? lane(texel(index / 4), index) : 0.0; }
float inBlock(int down, int across) {
  int line = PLACE / ACROSS, row = line % DOWN * 2 + down, column = PLACE % ACROSS * 2 + across;
  return row < rows && column < columns ? element((line / DOWN * rows + row) * columns + column) : 0.0;
}
void main() {
  if (isPacked == 0) result = vec4(element(PLACE));
  else result = vec4(inBlock(0, 0), inBlock(0, 1), inBlock(1, 0), inBlock(1, 1));
}`;

/** And back. */
export const FROM_STOCK = `${CONVERSION}
float element(int offset) {
  int index = min(PLACE * 4 + offset, size - 1), line = index / columns;
  if (isPacked == 0) return texel(index).x;
  int row = line % rows, column = index % columns;
  return lane(texel((line / rows * DOWN + row / 2) * ACROSS + column / 2), row % 2 * 2 + column % 2);
}
void main() {
  result = vec4(element(0), element(1), element(2), element(3));
}`;
