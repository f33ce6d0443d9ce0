// The fragment shader for one of stock's GPGPUPrograms, over textures in stock's layout.
import {util} from '@tensorflow/tfjs-core';
import type {DataType} from '@tensorflow/tfjs-core';

import {blocksOf} from './layout.js';
import type {Layout} from './layout.js';

export interface GPGPUProgram {
  variableNames: string[];
  outputShape: number[];
  userCode: string;
  customUniforms?: Array<{name: string; type: string; arrayIndex?: number}>;
  /** Each input is read in blocks of two rows by two columns. */
  packedInputs?: boolean;
  packedOutput?: boolean;
  enableShapeUniforms?: boolean;
}

const MAX_RANK = 6;

/** All names of our own start with `texel_`, to stay clear of the user's. */
const PRELUDE = `#version 300 es
precision highp float;
precision highp int;
precision highp sampler2D;
uniform float NAN;
uniform float INFINITY;
out vec4 outputColor;
struct ivec5 { int x, y, z, w, u; };
struct ivec6 { int x, y, z, w, u, v; };
const vec2 halfCR = vec2(0.5);
int texel_round(float x) { return int(floor(x + 0.5)); }
ivec4 texel_round(vec4 x) { return ivec4(floor(x + 0.5)); }
#define round(x) texel_round(x)
int imod(int a, int b) { return a - a / b * b; }
int idiv(int a, int b, float sign) { return a / b - int(sign < 0.0 && imod(a, b) != 0); }
float getChannel(vec4 block, int column) { return (column & 1) == 0 ? block.x : block.y; }
float getChannel(vec4 block, vec2 at) {
  return getChannel((int(at.x) & 1) == 0 ? block : block.zwxy, int(at.y));
}
float random(float seed) {
  uint bits = (uint(gl_FragCoord.y) << 16 ^ uint(gl_FragCoord.x) ^ floatBitsToUint(seed)) * 0x9e3779b9u;
  bits = (bits ^ (bits >> 16)) * 0x85ebca6bu;
  return float((bits ^ (bits >> 13)) * 0xc2b2ae35u >> 8) / 16777216.0;
}
float sampleTexture(sampler2D source, vec2 uv) { return texture(source, uv).x; }
vec4 texel_at(sampler2D source, int row, int column) {
  return texelFetch(source, clamp(ivec2(column, row), ivec2(0), textureSize(source, 0) - 1), 0);
}
vec4 texel_at(sampler2D source, int index) {
  int width = textureSize(source, 0).x;
  return texel_at(source, index / width, imod(index, width));
}`;

/** What `setOutput` stores, so that the next program reads what an op would. */
const STORED: Partial<Record<DataType, string>> = {
  int32: 'floor(value + 0.5)',
  bool: 'abs(sign(floor(value + 0.5)))',
};

const vectorType = (rank: number): string => (rank <= 1 ? 'int' : `ivec${rank}`);

const vector = (items: Array<number | string>): string =>
  `${vectorType(items.length)}(${items.join(', ') || 0})`;

const constant = (name: string, items: number[]): string =>
  `const ${vectorType(items.length)} ${name} = ${vector(items)};`;

/** GLSL for the row-major place of `coordinates` in `shape`. */
function indexOf(coordinates: string[], shape: number[]): string {
  const terms = coordinates.map(
    (at, axis) => `${at} * ${util.sizeFromShape(shape.slice(axis + 1))}`,
  );
  return terms.join(' + ') || '0';
}

/** GLSL for each coordinate of the element, or of the block's first element, that is being computed. */
function outputCoordinates({shape, isPacked, width}: Layout): string[] {
  const texels = isPacked ? blocksOf(shape) : shape;
  const place = `(int(gl_FragCoord.y) * ${width} + int(gl_FragCoord.x))`;
  return texels.map((extent, axis) => {
    const scale = isPacked && axis >= shape.length - 2 ? 2 : 1;
    return `${place} / ${util.sizeFromShape(texels.slice(axis + 1))} % ${extent || 1} * ${scale}`;
  });
}

/** Stock ignores the coordinate along an axis of one element. */
const squeeze = <T>(items: T[], shape: number[]): T[] => items.filter((_, i) => shape[i] !== 1);

/** Where a texture's rows are whole axes, row and column are clamped apart. Else a read wraps. */
function readElement(name: string, {shape, height, width}: Layout, coordinates: string[]): string {
  const [axes, at] = [squeeze(shape, shape), squeeze(coordinates, shape)];
  const split = [1, axes.length - 1].find(
    (count) => count > 0 && util.sizeFromShape(axes.slice(count)) === width,
  );
  if (split === undefined) {
    const index = indexOf(at, axes);
    return `texel_at(${name}, ${height === 1 ? `0, ${index}` : index}).x`;
  }
  const row = indexOf(at.slice(0, split), axes.slice(0, split));
  return `texel_at(${name}, ${row}, ${indexOf(at.slice(split), axes.slice(split))}).x`;
}

function readBlock(name: string, {shape, height, width}: Layout, coordinates: string[]): string {
  const first = shape.length === 3 && shape[0] === 1 ? 1 : 0;
  const axes = shape.slice(first);
  const at = coordinates.slice(first).map((x, axis) => (axis >= axes.length - 2 ? `${x} / 2` : x));
  const isMatrix = util.arraysEqual(axes, [2 * height, 2 * width]);
  return `texel_at(${name}, ${isMatrix ? at.join(', ') : indexOf(at, blocksOf(axes))})`;
}

/** The lanes that repeat a block along the axes over which it is broadcast. */
function broadcastLanes(shape: number[], outputShape: number[]): string {
  if (shape.length === 1 && shape[0] > 1) return 'xyxy';
  const [isRowRepeated, isColumnRepeated] = [2, 1].map(
    (fromEnd) =>
      (shape[shape.length - fromEnd] ?? 1) === 1 &&
      (outputShape[outputShape.length - fromEnd] ?? 1) !== 1,
  );
  if (isRowRepeated) return isColumnRepeated ? 'xxxx' : 'xyxy';
  return isColumnRepeated ? 'xxzz' : 'xyzw';
}

function accessors(name: string, input: Layout, output: Layout): string[] {
  const {shape, isPacked} = input;
  const getter = `${isPacked ? 'vec4' : 'float'} get${name[0].toUpperCase()}${name.slice(1)}`;
  const read = (at: string[]): string => (isPacked ? readBlock : readElement)(name, input, at);
  const all = shape.map((_, axis) => `texel_${axis}`);
  const overload = (parameters: string[]): string =>
    `${getter}(${parameters.map((parameter) => `int ${parameter}`).join(', ')}) { return ${read(all.map((at) => (parameters.includes(at) ? at : '0')))}; }`;

  const coordinates = outputCoordinates(output);
  const atOutput = shape.map((extent, axis) =>
    extent === 1 ? '0' : (coordinates[axis + coordinates.length - shape.length] ?? '0'),
  );
  const lanes = isPacked ? `.${broadcastLanes(shape, output.shape)}` : '';
  return [
    `uniform sampler2D ${name};`,
    ...new Set([overload(all), overload(isPacked ? all : squeeze(all, shape))]),
    `${getter}AtOutCoords() { return ${read(atOutput)}${lanes}; }`,
  ];
}

/** What `enableShapeUniforms` adds. An input's shape is given as stock's accessors see it. */
function shapeConstants(names: string[], inputs: Layout[], output: Layout): string[] {
  const textureShape = ({height, width, isPacked}: Layout): number[] =>
    [height, width].map((side) => (isPacked ? 2 * side : side));
  const seen = ({shape, isPacked}: Layout): number[] => {
    if (isPacked) return shape.slice(shape.length === 3 && shape[0] === 1 ? 1 : 0);
    return shape.length > 2 ? squeeze(shape, shape) : shape;
  };
  return [
    constant('outShape', output.shape),
    constant('outShapeStrides', util.computeStrides(output.shape)),
    constant('outTexShape', textureShape(output)),
    ...inputs.flatMap((input, i) => [
      constant(`${names[i]}Shape`, seen(input)),
      constant(`${names[i]}TexShape`, textureShape(input)),
    ]),
  ];
}

/** Lines of the user's code keep their own numbers in the compiler's messages. */
export function programSource(
  program: GPGPUProgram,
  inputs: Layout[],
  output: Layout,
  dtype: DataType,
): string {
  const {customUniforms = [], variableNames} = program;
  if ([output, ...inputs].some(({shape}) => shape.length > MAX_RANK)) {
    throw new Error(`a custom program takes tensors of rank ${MAX_RANK} at most`);
  }
  for (const name of [
    ...variableNames,
    ...customUniforms.flatMap(({name, type}) => [name, type]),
  ]) {
    if (!/^[A-Za-z_]\w*$/.test(name)) throw new Error(`${JSON.stringify(name)} is not a GLSL name`);
  }
  return [
    PRELUDE,
    `#define resultUV (gl_FragCoord.xy / vec2(${output.width}, ${output.height}))`,
    ...customUniforms.map(
      ({name, type, arrayIndex}) =>
        `uniform ${type} ${name}${arrayIndex ? `[${Number(arrayIndex)}]` : ''};`,
    ),
    ...(program.enableShapeUniforms ? shapeConstants(variableNames, inputs, output) : []),
    `${vectorType(output.shape.length)} getOutputCoords() { return ${vector(outputCoordinates(output))}; }`,
    `void setOutput(${output.isPacked ? 'vec4' : 'float'} value) { outputColor = vec4(${STORED[dtype] ?? 'value'}); }`,
    ...variableNames.flatMap((name, i) => accessors(name, inputs[i], output)),
    '#line 1',
    program.userCode,
  ].join('\n');
}
