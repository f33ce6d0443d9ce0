import * as tf from '@tensorflow/tfjs-core';
import {describeOnBoth, describeOnGpu} from '../harness/backends.js';
import {countsOf} from '../harness/meter.js';
import {expectAsOnCpu, expectValues, generator, random, tensorOf} from '../harness/values.js';

const LOWEST = -(2 ** 31);
const HIGHEST = 2 ** 31 - 1;

const integers = (values) => tf.tensor1d(values, 'int32');
const expectData = async (tensor, expected, tolerance) =>
  expectValues(await tensor.data(), expected, tolerance);

/** Runs `op` on every pair of `values`. */
function expectOnPairs(op, values, dtype, reference) {
  const operand = tf.tensor1d(values, dtype);
  const expected = values.flatMap((a) => values.map((b) => Number(reference(a, b))));
  return expectData(op(operand.expandDims(1), operand), expected);
}

const COMPARISONS = {
  equal: (a, b) => a === b,
  notEqual: (a, b) => a !== b,
  less: (a, b) => a < b,
  lessEqual: (a, b) => a <= b,
  greater: (a, b) => a > b,
  greaterEqual: (a, b) => a >= b,
  maximum: Math.max,
  minimum: Math.min,
};

describeOnBoth('elementwise int32', () => {
  const next = generator(1);
  const VALUES = [1, 2, 3, 7, 31, 46341, 2 ** 24, 2 ** 24 + 1, HIGHEST - 1, HIGHEST]
    .concat(Array.from({length: 20}, () => Math.floor(2 ** (31 * next()))))
    .flatMap((x) => [x, -x])
    .concat(0, LOWEST);

  function pow(base, exponent) {
    if (exponent < 0) return Math.abs(base) === 1 ? base ** (exponent & 1) : 0;
    if (exponent === 0) return 1;
    const root = pow(base, exponent >> 1);
    return Math.imul(Math.imul(root, root), exponent & 1 ? base : 1);
  }

  const REFERENCES = {
    ...COMPARISONS,
    add: (a, b) => (a + b) | 0,
    sub: (a, b) => (a - b) | 0,
    mul: Math.imul,
    squaredDifference: (a, b) => Math.imul(a - b, a - b),
    floorDiv: (a, b) => Math.floor(a / b) | 0,
    mod: (a, b) => (((a % b) + b) % b) | 0,
    pow,
  };
  for (const [name, reference] of Object.entries(REFERENCES)) {
    it(`is exact in ${name}`, () => expectOnPairs(tf[name], VALUES, 'int32', reference));
  }

  it('is exact in the unary ops', async () => {
    const references = {
      abs: (x) => Math.abs(x) | 0,
      neg: (x) => -x | 0,
      square: (x) => Math.imul(x, x),
      sign: Math.sign,
      round: Number,
      relu: (x) => Math.max(x, 0),
    };
    for (const [name, reference] of Object.entries(references)) {
      await expectData(tf[name](integers(VALUES)), VALUES.map(reference));
    }
  });

  it('truncates and saturates in a cast', () =>
    expectData(tf.cast([1.9, -1.9, 2147483520, 2 ** 31, -3e9, Infinity, -Infinity, NaN], 'int32'), [
      1,
      -1,
      2147483520,
      HIGHEST,
      LOWEST,
      HIGHEST,
      LOWEST,
      0,
    ]));
});

describeOnBoth('elementwise special values', () => {
  const VALUES = [NaN, -Infinity, -3e38, -1, 0, 1e-30, 2.5, Infinity];

  for (const [name, reference] of Object.entries(COMPARISONS)) {
    it(`are ordered by ${name}`, () =>
      expectOnPairs(tf[name], VALUES.map(Math.fround), 'float32', reference));
  }

  it('survive an op whose operands are one tensor', async () => {
    const x = tf.tensor1d(VALUES);
    await expectData(tf.equal(x, x), [0, 1, 1, 1, 1, 1, 1, 1]);
    await expectData(tf.notEqual(x, x), [1, 0, 0, 0, 0, 0, 0, 0]);
    await expectData(tf.lessEqual(x, x), [0, 1, 1, 1, 1, 1, 1, 1]);
    await expectData(tf.sub(x, x), [NaN, NaN, 0, 0, 0, 0, 0, NaN]);
    await expectData(tf.div(x, x), [NaN, NaN, 1, 1, NaN, 1, 1, NaN], {relative: 1e-6});
  });

  it('pass through the piecewise ops, each in its own element', async () => {
    const x = tf.tensor1d([NaN, -Infinity, -2, 7, Infinity]);
    await expectData(tf.relu(x), [NaN, 0, 0, 7, Infinity]);
    await expectData(tf.relu6(x), [NaN, 0, 0, 6, 6]);
    await expectData(tf.leakyRelu(x, 0.5), [NaN, -Infinity, -1, 7, Infinity]);
    await expectData(tf.clipByValue(x, -1, 1), [NaN, -1, -1, 1, 1]);
    await expectData(tf.step(x, 0.5), [NaN, 0.5, 0.5, 1, 1]);
    await expectData(tf.sign(x), [0, -1, -1, 1, 1]);
    await expectData(tf.cast(x, 'bool'), [1, 1, 1, 1, 1]);
    await expectData(tf.where(tf.isFinite(x), x, tf.zerosLike(x)), [0, 0, -2, 7, 0]);
    for (const op of [tf.floor, tf.ceil, tf.round]) {
      await expectData(op(x), [NaN, -Infinity, -2, 7, Infinity]);
    }
  });

  it('round half to even', () =>
    expectData(tf.round([0.5, 1.5, 2.5, -2.5, -3.5, 0.49999997, 8388607.5, 8388609, 1e30]), [
      0,
      2,
      2,
      -2,
      -4,
      0,
      8388608,
      8388609,
      Math.fround(1e30),
    ]));

  it('are exact where programs count on it', async () => {
    await expectData(tf.exp([0, -200]), [1, 0]);
    await expectData(tf.log([1]), [0]);
    await expectData(tf.cos([0]), [1]);
    await expectData(tf.sigmoid([0, 30, -200]), [0.5, 1, 0]);
    await expectData(tf.tanh([0, 20, -20]), [0, 1, -1]);
    await expectData(tf.erf([0, 4, -9]), [0, 1, -1]);
    await expectData(tf.pow([1, 1, -1], [NaN, Infinity, -Infinity]), [1, 1, 1]);
    await expectData(tf.pow([10, -3, 2, 2, 4, NaN], [3, 5, 100, -20, 0.5, 0]), [
      1000,
      -243,
      2 ** 100,
      2 ** -20,
      2,
      1,
    ]);
    await expectData(tf.floorDiv([6, 1, 16777215, -1e-30], [3, 0.1, 3, 1e30]), [2, 9, 5592405, -1]);
  });

  it('leave their neighbours alone on a slow path', async () => {
    const x = random([64], {low: 0.1, high: 9});
    const isEven = tensorOf([64], (i) => 1 - (i % 2), 'bool');
    const evens = async (tensor) => (await tensor.data()).filter((_, i) => i % 2 === 0);
    for (const op of [tf.sin, (a) => tf.mod(a, 0.3), (a) => tf.pow(1.1, tf.round(a))]) {
      const amongHuge = op(tf.where(isEven, x, tf.mul(x, 1e30)));
      expectValues(await evens(amongHuge), await evens(op(x)));
    }
  });
});

describeOnBoth('elementwise shapes', () => {
  const SHAPES = [
    [[5, 1], [7]],
    [[], [3, 5]],
    [
      [3, 1, 5],
      [1, 6, 1],
    ],
    [
      [2, 1, 9, 1],
      [2, 3, 1, 2],
    ],
    [
      [0, 1],
      [1, 3],
    ],
  ];
  it('broadcast on both sides', () =>
    expectAsOnCpu(() =>
      SHAPES.flatMap(([left, right]) => {
        const [a, b] = [random(left), random(right, {seed: 2})];
        return [tf.sub(a, b), tf.atan2(b, a), tf.where(tf.less(a, b), a, b)];
      }),
    ));

  it('broadcast at rank 8', () => {
    // Each axis is one bit of the flat index, and belongs to one operand.
    const a = tensorOf([2, 1, 2, 1, 2, 1, 2, 1], (i) => 2 * parseInt(i.toString(2), 4));
    const b = tensorOf([1, 2, 1, 2, 1, 2, 1, 2], (i) => parseInt(i.toString(2), 4));
    return expectData(tf.add(a, b), [...Array(256).keys()]);
  });

  it('must be compatible', () => {
    const inputs = {a: tf.ones([2, 3]), b: tf.ones([4])};
    expect(() => tf.engine().runKernel('Atan2', inputs)).toThrowError(/broadcast/);
  });
});

describeOnBoth('mixed dtypes', () => {
  it('are joined in the dtype of the first tensor that is not empty', async () => {
    const [floats, ints, bools] = [
      tf.tensor([1.5]),
      tf.tensor([2], [1], 'int32'),
      tf.tensor([true]),
    ];
    const joined = [tf.concat([floats, ints, bools]), tf.concat([[], ints, floats, bools])];
    expect(joined.map(({dtype}) => dtype)).toEqual(['float32', 'int32']);
    await expectData(joined[0], [1.5, 2, 1]);
    await expectData(joined[1], [2, 1, 1]);
  });

  it('are refused by stack, and numbers among strings by concat', () => {
    expect(() => tf.stack([tf.ones([1]), tf.ones([1], 'int32')])).toThrowError(/matching dtypes/);
    expect(() => tf.concat([['a'], [1]])).toThrowError(/cannot join string and float32/);
  });
});

describeOnGpu('elementwise fusion', () => {
  const FLOATS = [NaN, Infinity, -Infinity, 0, -0.5, 2.75, -7.25, 3e9, 3e38];
  const INTEGERS = [0, -3, 46341, 2 ** 24 + 1, 123456789, HIGHEST, LOWEST];
  const CHAINS = {
    'a cast to int32 and back': (x) => x.toInt().toFloat().mul(0.5),
    'a cast to float32 and back': (_, n) => n.toFloat().toInt().sub(n),
    'a cast to bool': (x) => x.mul(0.5).toBool().toFloat().add(1),
    'a product that wraps': (_, n) => n.mul(n).floorDiv(n).toFloat(),
    'a sum that wraps': (_, n) => n.add(tf.scalar(1, 'int32')).greater(n),
    'a NaN that arises on the way': (x) => x.log().relu().minimum(1).isNaN(),
    'an infinity times zero': (x) => x.exp().mul(0).add(1),
    'an infinity less itself': (x) => x.add(1).sub(x).isNaN(),
    'a NaN in a comparison': (x) => x.sqrt().less(1).logicalNot(),
    'a NaN that is not selected': (x) => tf.where(x.greater(0), x.sqrt(), x.neg()).maximum(0),
  };

  for (const [name, chain] of Object.entries(CHAINS)) {
    it(`keeps ${name}`, async () => {
      const run = async (fuse) => {
        tf.env().set('TEXEL_FUSE', fuse);
        let values;
        const {draws} = await countsOf(async () => {
          values = await tf.tidy(() => chain(tf.tensor1d(FLOATS), integers(INTEGERS))).data();
        });
        return {values, draws};
      };
      const [fused, apart] = [await run(true), await run(false)];
      expect(fused.draws).toBeLessThan(apart.draws);
      expectValues(fused.values, apart.values);
    });
  }
});
