import * as tf from '@tensorflow/tfjs-core';
import {describeOn, describeOnAllPaths, describeOnBoth} from '../harness/backends.js';
import {expectAsOnCpu, expectValues, random, tensorOf} from '../harness/values.js';

describeOnAllPaths('matMul', () => {
  const SIZES = [
    [1, 1, 1],
    [1, 300, 9],
    [3, 2, 5],
    [9, 7, 4],
    [49, 130, 13],
    [16, 260, 8],
    [5, 20000, 2],
  ];
  for (const [rows, depth, columns] of SIZES) {
    it(`multiplies ${rows}x${depth} by ${depth}x${columns}, transposed or not`, () =>
      expectAsOnCpu(
        () =>
          [0, 1, 2, 3].map((ways) => {
            const [flipA, flipB] = [Boolean(ways & 1), Boolean(ways & 2)];
            const a = random(flipA ? [depth, rows] : [rows, depth]);
            return tf.matMul(
              a,
              random(flipB ? [columns, depth] : [depth, columns], {seed: 2}),
              flipA,
              flipB,
            );
          }),
        {absolute: 1e-5 * Math.sqrt(depth), relative: 1e-5},
      ));
  }

  it('multiplies batches whose rows fill no tile', () =>
    expectAsOnCpu(() =>
      [6, 7, 16].flatMap((rows) => [
        tf.matMul(random([3, rows, 140]), random([3, 140, 5])),
        tf.matMul(random([3, 140, rows]), random([3, 5, 140]), true, true),
      ]),
    ));

  it('reads attention heads in place', () =>
    expectAsOnCpu(() => {
      const heads = (seed) =>
        tf.transpose(tf.reshape(tf.neg(random([8, 24], {seed})), [8, 3, 8]), [1, 0, 2]);
      return tf.matMul(tf.matMul(heads(1), heads(2), false, true), heads(3));
    }));

  it('broadcasts batches on both sides', async () => {
    const a = tensorOf([2, 1, 1, 2], (i) => i + 1);
    const b = tensorOf([1, 3, 2, 1], (i) => 10 ** (i >> 1));
    expectValues(await tf.matMul(a, b).data(), [3, 30, 300, 7, 70, 700]);
  });

  it('is exact on int32, and wraps', async () => {
    const a = tf.tensor2d(
      [
        [16777217, 1],
        [2147483647, 2],
      ],
      [2, 2],
      'int32',
    );
    expectValues(
      await tf.matMul(a, tf.tensor2d([[3], [1]], [2, 1], 'int32')).data(),
      [50331652, 2147483647],
    );
  });

  it('keeps the garbage in padding lanes out of its sums', async () => {
    // The padding lanes of a reciprocal are 1 / 0.
    const ones = (shape) => tf.reciprocal(tensorOf(shape, () => 1));
    expectValues(await tf.matMul(ones([2, 5]), ones([5, 3])).data(), Array(6).fill(5));
    expectValues(await tf.matMul(ones([2, 5]), ones([3, 5]), false, true).data(), Array(6).fill(5));
  });

  it('gives zeros for an empty sum', async () => {
    expectValues(await tf.matMul(tf.zeros([2, 0]), tf.zeros([0, 2])).data(), [0, 0, 0, 0]);
  });
});

describeOnAllPaths('windows', () => {
  // Widths of 16 keep a tile within one line; the others do not.
  const CASES = [
    {shape: [1, 9, 16, 3], taps: [3, 3], strides: 1, pad: 'same'},
    {shape: [2, 7, 32, 8], taps: [3, 3], strides: 2, pad: 'same'},
    {shape: [2, 7, 5, 6], taps: [2, 3], strides: 1, pad: 'valid'},
    {shape: [1, 11, 16, 5], taps: [3, 2], strides: 1, pad: 'same', dilations: 3},
    {shape: [1, 1, 203, 1], taps: [1, 17], strides: [1, 3], pad: 'valid'},
    {shape: [1, 6, 24, 2], taps: [1, 2], strides: 3, pad: 1},
  ];
  for (const {shape, taps, strides, pad, dilations} of CASES) {
    it(`slide ${taps.join('x')} over ${shape.join('x')}`, () =>
      expectAsOnCpu(() => {
        const x = random(shape);
        const filter = (outputs) => random([...taps, shape[3], outputs], {seed: 2});
        const pools =
          typeof pad === 'number'
            ? []
            : [tf.maxPool(x, taps, strides, pad), tf.avgPool(x, taps, strides, pad)];
        return [
          tf.conv2d(x, filter(7), strides, pad, 'NHWC', dilations),
          tf.depthwiseConv2d(x, filter(1), strides, pad, 'NHWC', dilations),
          tf.depthwiseConv2d(x, filter(3), strides, pad, 'NHWC', dilations),
          ...pools,
        ];
      }));
  }

  it('take in padding, and channels first', () =>
    expectAsOnCpu(() => {
      const padded = (value) =>
        tf.pad(
          random([1, 6, 7, 4]),
          [
            [0, 0],
            [2, 1],
            [0, 3],
            [0, 0],
          ],
          value,
        );
      const filter = random([3, 3, 4, 5]);
      return [
        tf.conv2d(padded(0), filter, 2, 'valid'),
        tf.conv2d(padded(2), filter, 1, 'same'),
        tf.conv2d(random([2, 4, 5, 6]), filter, 1, 'same', 'NCHW'),
      ];
    }));

  it('keep an infinity within the windows that hold it', async () => {
    const x = tensorOf([1, 1, 8, 5], (i) => (i === 0 ? Infinity : 1));
    const y = await tf.conv2d(x, tf.ones([1, 3, 5, 1]), 1, 'same').data();
    expectValues(y, [Infinity, Infinity, 15, 15, 15, 15, 15, 10]);
  });
});

describeOn('products on texel-cpu', 'texel-cpu', {}, () => {
  it('fuse their multiply-adds, since this browser has relaxed SIMD', () => {
    // The square needs 25 bits, so its last one survives only if it is not rounded before the sum.
    const near = 1 + 2 ** -12;
    const a = tf.tile([[1, near]], [4, 1]);
    const b = tf.tile([[-(1 + 2 ** -11)], [near]], [1, 8]);
    expectValues(tf.matMul(a, b).dataSync(), Array(32).fill(2 ** -24), {
      relative: 1e-6,
      absolute: 0,
    });
  });
});

describeOnBoth('einsum', () => {
  const CASES = [
    ['...ij,...jk->...ik', [2, 3, 4, 5], [3, 5, 2], (a, b) => tf.matMul(a, tf.stack([b, b]))],
    ['...i,...i->...', [2, 1, 4], [1, 3, 4], (a, b) => tf.sum(tf.mul(a, b), -1)],
    ['i...,i->...', [3], [3], (a, b) => tf.dot(a, b)],
    ['a...b->b...a', [2, 3, 4, 5], null, (a) => tf.transpose(a, [3, 1, 2, 0])],
    ['ij,jk', [2, 3], [3, 4], (a, b) => tf.matMul(a, b)],
    ['...ba', [2, 3, 4], null, (a) => tf.transpose(a, [0, 2, 1])],
  ];
  for (const [equation, first, second, reference] of CASES) {
    it(`computes ${equation}`, async () => {
      const operands = [first, second].filter(Boolean).map((shape) => random(shape));
      const [actual, expected] = [tf.einsum(equation, ...operands), reference(...operands)];
      expect(actual.shape).toEqual(expected.shape);
      expectValues(await actual.data(), await expected.data(), {absolute: 1e-5});
    });
  }

  it('names what is wrong with an ellipsis', () => {
    const x = tf.ones([2, 3]);
    expect(() => tf.einsum('...i->i', x)).toThrowError(/output must have an ellipsis/);
    expect(() => tf.einsum('...i...->i', x)).toThrowError(/one ellipsis/);
    expect(() => tf.einsum('...ijk->i', x)).toThrowError(/does not label shape \[2,3\]/);
    expect(() => tf.einsum('...,...->...', x, tf.ones([2]))).toThrowError(/broadcast/);
  });
});
