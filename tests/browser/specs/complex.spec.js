// Every op that tfjs-core lets a complex tensor reach: it gives TensorFlow's value, or it refuses.
import * as tf from '@tensorflow/tfjs-core';
import {describeOnBoth} from '../harness/backends.js';
import {expectValues} from '../harness/values.js';

// References in float64, by the textbook formulas. A complex number is [real, imaginary].
const add = ([a, b], [c, d]) => [a + c, b + d];
const sub = ([a, b], [c, d]) => [a - c, b - d];
const mul = ([a, b], [c, d]) => [a * c - b * d, a * d + b * c];
const div = (z, [c, d]) => mul(z, [c / (c * c + d * d), -d / (c * c + d * d)]);
const exp = ([a, b]) => [Math.exp(a) * Math.cos(b), Math.exp(a) * Math.sin(b)];
const log = ([a, b]) => [Math.log(Math.hypot(a, b)), Math.atan2(b, a)];
const half = (z) => mul(z, [0.5, 0]);
const sqrt = (z) => exp(half(log(z)));
const [ONE, I] = [
  [1, 0],
  [0, 1],
];
const asinh = (z) => log(add(z, sqrt(add(mul(z, z), ONE))));
const asin = (z) => div(asinh(mul(I, z)), I);
const atanh = (z) => half(sub(log(add(ONE, z)), log(sub(ONE, z))));

const UNARY = {
  abs: (z) => Math.hypot(...z),
  acos: (z) => sub([Math.PI / 2, 0], asin(z)),
  acosh: (z) => log(add(z, mul(sqrt(add(z, ONE)), sqrt(sub(z, ONE))))),
  asin,
  asinh,
  atan: (z) => div(atanh(mul(I, z)), I),
  atanh,
  exp,
  expm1: (z) => sub(exp(z), ONE),
  log1p: (z) => log(add(z, ONE)),
  neg: (z) => sub([0, 0], z),
  onesLike: () => ONE,
  reciprocal: (z) => div(ONE, z),
  sign: (z) => div(z, [Math.hypot(...z), 0]),
  sinh: (z) => half(sub(exp(z), div(ONE, exp(z)))),
  square: (z) => mul(z, z),
  zerosLike: () => [0, 0],
};

const BINARY = {
  add,
  div,
  equal: (z, w) => Number(`${z}` === `${w}`),
  mul,
  notEqual: (z, w) => Number(`${z}` !== `${w}`),
  pow: (z, w) => exp(mul(w, log(z))),
  squaredDifference: (z, w) => [Math.hypot(...sub(z, w)) ** 2, 0],
  sub,
};

const POINTS = [
  [3, 4],
  [3, -0.5],
  [-2, 4],
  [-0.25, -0.125],
  [2 ** -13, 2 ** -14],
];

const tensor = (numbers) => tf.complex(...[0, 1].map((part) => numbers.map((z) => z[part])));
const integers = (values) => tf.tensor(values, undefined, 'int32');

/** Each number is within 1e-5 of its reference, relative to that one's length. */
async function expectNumbers(result, expected) {
  const values = await result.data();
  const width = result.dtype === 'complex64' ? 2 : 1;
  expect(values.length).toBe(expected.flat().length);
  expected.forEach((number, i) => {
    const parts = [number].flat();
    expectValues(values.subarray(i * width, (i + 1) * width), parts, {
      absolute: 1e-5 * Math.hypot(...parts),
      context: `number ${i}`,
    });
  });
}

/** Ops that move or add elements, and so treat the two parts alike. Each takes a [2, 4] tensor. */
const LINEAR = {
  addN: (x) => tf.addN([x, x, x]),
  batchToSpaceND: (x) => tf.batchToSpaceND(x, [2], [[1, 0]]),
  broadcastTo: (x) => tf.broadcastTo(x, [2, 2, 4]),
  concat: (x) => tf.concat([x, x], 1),
  cumsum: (x) => tf.cumsum(x, 1, true, true),
  diag: (x) => tf.diag(x),
  einsum: (x) => tf.einsum('ij,kj->ik', x, tf.ones([3, 4])),
  gather: (x) => tf.gather(x, [3, 0], 1),
  gatherND: (x) => tf.gatherND(x, [[1, 2]]),
  mean: (x) => tf.mean(x, 1),
  mirrorPad: (x) => tf.mirrorPad(x.flatten(), [[1, 2]], 'reflect'),
  pad: (x) => tf.pad(x.flatten(), [[1, 2]]),
  raggedGather: (x) => tf.raggedGather([[0, 3, 8]], x.flatten(), [1, 0], 1).outputDenseValues,
  raggedTensorToTensor: (x) =>
    tf.raggedTensorToTensor(-1, x.flatten(), x.sum(), [[0, 3, 8]], ['ROW_SPLITS']),
  reverse: (x) => tf.reverse(x, 1),
  scatterND: (x) => tf.scatterND([[2], [2]], x, [3, 4]),
  slice: (x) => tf.slice(x, [1, 1], [1, 2]),
  spaceToBatchND: (x) => tf.spaceToBatchND(x, [2], [[1, 1]]),
  sparseFillEmptyRows: (x) =>
    tf.sparse.sparseFillEmptyRows([[2], [0]], x.sum(1), [4], x.sum()).outputValues,
  sparseToDense: (x) => tf.sparseToDense([3, 1], x.sum(1), [5], x.sum()),
  split: (x) => tf.split(x, 2, 1)[1],
  stack: (x) => tf.stack([x, x], 2),
  stridedSlice: (x) => tf.stridedSlice(x, [0, 3], [2, 0], [1, -2]),
  sum: (x) => tf.sum(x, 0),
  tensorScatterUpdate: (x) => tf.tensorScatterUpdate(x, [[1], [0]], x),
  tile: (x) => tf.tile(x, [2, 1]),
  transpose: (x) => tf.transpose(x),
  unsortedSegmentSum: (x) => tf.unsortedSegmentSum(x, integers([1, 1]), 2),
  unstack: (x) => tf.unstack(x)[1],
  where: (x) => tf.where([true, false, false, true], x, x.reverse()),
};

const image = (x) => x.reshape([1, 2, 2, 1]);
const volume = (x) => x.reshape([1, 1, 2, 2, 1]);
const withOperands = (count, names) =>
  Object.fromEntries(
    names.split(' ').map((name) => [name, (x) => tf[name](...Array(count).fill(x))]),
  );

/** Ops with no complex kernel in TensorFlow. Each takes a vector of 4. */
const REFUSED = {
  ...withOperands(1, 'argMax argMin isFinite isInf isNaN max min relu relu6 round selu softplus'),
  ...withOperands(1, 'step topk unique'),
  ...withOperands(2, 'atan2 floorDiv greater greaterEqual less lessEqual maximum minimum mod'),
  ...withOperands(2, 'prelu searchSorted'),
  batchNorm: (x) => tf.batchNorm(x, x, x),
  bincount: (x) => tf.bincount(integers([0, 1, 1, 2]), x, 3),
  clipByValue: (x) => tf.clipByValue(x, 0, 1),
  concat: (x) => tf.concat([tf.ones([1]), x]),
  conv3d: (x) => tf.conv3d(volume(x), tf.ones([1, 1, 1, 1, 1]), 1, 'same'),
  cropAndResize: (x) => tf.image.cropAndResize(image(x), [[0, 0, 1, 1]], [0], [1, 1]),
  dilation2d: (x) => tf.dilation2d(image(x), tf.ones([1, 1, 1]), 1, 'same'),
  leakyRelu: (x) => tf.leakyRelu(x),
  localResponseNormalization: (x) => tf.localResponseNormalization(image(x)),
  maxPool: (x) => tf.maxPool(image(x), 2, 1, 'same'),
  maxPool3d: (x) => tf.maxPool3d(volume(x), 2, 1, 'same'),
  maxPoolWithArgmax: (x) => tf.maxPoolWithArgmax(image(x), 2, 1, 'same'),
  multinomial: (x) => tf.multinomial(x, 1),
  nonMaxSuppressionPadded: (x) => tf.image.nonMaxSuppressionPadded(x.reshape([1, 4]), [1], 1),
  raggedRange: (x) => tf.raggedRange(x, x, x),
  resizeBilinear: (x) => tf.image.resizeBilinear(image(x), [4, 4]),
  sparseSegmentMean: (x) => tf.sparse.sparseSegmentMean(x, [0], [0]),
  sparseSegmentSum: (x) => tf.sparse.sparseSegmentSum(x, [0], [0]),
};

describeOnBoth('complex64', () => {
  for (const [name, reference] of Object.entries(UNARY)) {
    it(name, () => expectNumbers(tf[name](tensor(POINTS)), POINTS.map(reference)));
  }

  for (const [name, reference] of Object.entries(BINARY)) {
    it(name, () =>
      expectNumbers(
        tf[name](tensor(POINTS).reshape([-1, 1]), tensor(POINTS)),
        POINTS.flatMap((z) => POINTS.map((w) => reference(z, w))),
      ),
    );
  }

  it('is right at zero, on branch cuts and past overflow', async () => {
    const [zero, two, minusTwo] = [0, 2, -2].map((real) => tf.complex([real], [0]));
    const height = Math.acosh(2);
    await expectNumbers(tf.pow(zero, tf.concat([zero, two])), [ONE, [0, 0]]);
    await expectNumbers(tf.sign(zero), [[0, 0]]);
    await expectNumbers(tf.asin(two), [[Math.PI / 2, height]]);
    await expectNumbers(tf.acosh(minusTwo), [[height, Math.PI]]);
    await expectNumbers(tf.atanh(two), [[Math.atanh(0.5), Math.PI / 2]]);
    expectValues(await tf.exp(tf.complex(100, 0)).data(), [Infinity, 0]);
  });

  it('divides by numbers whose squares are out of range', () => {
    const [z, w] = [1, 3].map((k) => tensor([1e30, 1e-30].map((x) => [k * x, (k + 1) * x])));
    return expectNumbers(tf.div(z, w), Array(2).fill([0.44, 0.08]));
  });

  it('multiplies along axes and matrices', async () => {
    const x = tensor(POINTS);
    const product = (list) => list.reduce(mul, ONE);
    const products = (slice) => POINTS.map((_, i) => product(POINTS.slice(...slice(i))));
    await expectNumbers(tf.prod(x), [product(POINTS)]);
    await expectNumbers(tf.prod(tensor([])), [ONE]);
    await expectNumbers(tf.prod(tf.stack([x, x]), 0), POINTS.map(UNARY.square));
    await expectNumbers(
      tf.cumprod(x),
      products((i) => [0, i + 1]),
    );
    await expectNumbers(
      tf.cumprod(x, 0, true, true),
      products((i) => [i + 1]),
    );
    await expectNumbers(tf.dot(x, x), [POINTS.map(UNARY.square).reduce(add)]);
  });

  for (const [name, op] of Object.entries(LINEAR)) {
    it(name, async () => {
      const parts = [1, -9].map((start) => tf.range(start, start + 8).reshape([2, 4]));
      const [real, imaginary] = parts.map((part) => Array.from(op(part).dataSync()));
      const result = op(tf.complex(...parts));
      expect(result.dtype).toBe('complex64');
      expectValues(
        await result.data(),
        real.flatMap((value, i) => [value, imaginary[i]]),
      );
    });
  }

  for (const [name, op] of Object.entries(REFUSED)) {
    it(`is refused by ${name}`, () =>
      expect(() => op(tensor(POINTS.slice(1)))).toThrowError(/complex64/));
  }
});
