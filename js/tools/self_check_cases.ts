// The kernel calls of `selfCheck`. Their sizes leave spare lanes and rows in every texture.

/** A shape of floats from -2 to 2; or of whole numbers from 0 to under `below`. */
export type Input =
  number[] | {shape: number[]; below?: number; dtype?: 'int32' | 'bool' | 'complex64' | 'sorted'};

/** A kernel, its inputs and its attributes. Its last output is compared. */
export type Case = [string, Record<string, Input>, object?];

const x = [37, 19];
const images = [2, 9, 11, 5];
const filter = [3, 3, 5, 6];
const dy = [2, 9, 11, 6];
const same = {strides: 1, pad: 'same'};
const pool = {filterSize: 3, ...same};
const size = {size: [13, 7]};
const integers = (below: number, shape = x): Input => ({shape, below, dtype: 'int32'});
const bools: Input = {shape: x, below: 2, dtype: 'bool'};

const UNARY =
  'Abs Acos Acosh Asin Asinh Atan Atanh Ceil Cos Cosh Elu Erf Exp Expm1 Floor IsNan Log Log1p ' +
  'Reciprocal Round Rsqrt Selu Sigmoid Sign Sin Sinh Softplus Sqrt Tan Tanh';
const BINARY = 'Add Atan2 FloorDiv Less Maximum Mod Multiply Pow RealDiv';
const ON_INTEGERS = 'BitwiseAnd FloorDiv Mod Multiply';

const each = (kernels: string, inputs: Case[1]): Case[] =>
  kernels.split(' ').map((kernel) => [kernel, inputs]);

export const CASES: Case[] = [
  ['Identity', {x}],
  ['Transpose', {x: images}, {perm: [3, 1, 0, 2]}],
  ['PadV2', {x}, {paddings: [1, 2, 3, 4], constantValue: 5}],
  ['Concat', {0: x, 1: [37, 6]}, {axis: 1}],
  ['OneHot', {indices: integers(9, [37])}, {depth: 9, onValue: 1, offValue: 0, dtype: 'int32'}],
  ['Select', {condition: bools, t: x, e: x}],
  ['Sum', {x: [5, 3001]}, {axis: 1}],
  ['Max', {x}, {reductionIndices: 0}],
  ['BatchMatMul', {a: [2, 67, 35], b: [2, 35, 21]}],
  ['BatchMatMul', {a: [35, 67], b: [21, 35]}, {transposeA: true, transposeB: true}],
  ['Conv2D', {x: images, filter}, same],
  ['Conv2DBackpropFilter', {x: images, dy}, {...same, filterShape: filter}],
  ['DepthwiseConv2dNative', {x: images, filter: [3, 3, 5, 1]}, same],
  ['AvgPool', {x: images}, pool],
  ['MaxPoolGrad', {input: images, output: images, dy: images}, pool],
  ['ResizeBilinear', {images}, size],
  ['ResizeBilinearGrad', {images, dy: [2, 13, 7, 5]}],
  ['RotateWithOffset', {image: images}, {radians: 0.3, fillValue: 0, center: 0.5}],
  ['FFT', {input: {shape: [3, 64], dtype: 'complex64'}}],
  ['GatherV2', {x, indices: integers(37, [50])}, {axis: 0, batchDims: 0}],
  ['UnsortedSegmentSum', {x, segmentIds: integers(9, [37])}, {numSegments: 9}],
  ['Cumsum', {x: [3, 301]}, {axis: 1}],
  ['ArgMax', {x}, {axis: 1}],
  ['TopK', {x: [3, 301]}, {k: 40}],
  ['SearchSorted', {sortedSequence: {shape: [1, 99], dtype: 'sorted'}, values: [1, 37]}],
  ...each(UNARY, {x}),
  ...each(BINARY, {a: x, b: [19]}),
  ...each(ON_INTEGERS, {a: integers(2 ** 31), b: integers(99999)}),
];
