import * as tf from '@tensorflow/tfjs-core';
import {explain} from '../../../dist/index.js';
import {norm} from '../../../web/bench/transformers.ts';
import {describeOn} from '../harness/backends.js';
import {expectAsOnCpu, expectValues, generator, random, tensorOf} from '../harness/values.js';

const WIDTH = 96;
const ROWS = 256;
const weights = (seed) => random([WIDTH, WIDTH], {seed, low: -0.2, high: 0.2});
const identity = () => tensorOf([WIDTH, WIDTH], (i) => (i % (WIDTH + 1) === 0 ? 1 : 0));
const FLOAT32 = {relative: 1e-5, absolute: 0};

const lengthOf = (values) => Math.sqrt(values.reduce((sum, value) => sum + value ** 2, 0));

const attention = (x) => tf.matMul(tf.softmax(tf.div(tf.matMul(x, x, false, true), WIDTH)), x);

/** Layers of many kinds, whose values range far beyond a half's. */
function randomNetwork(seed) {
  const next = generator(seed);
  const pick = (list) => list[Math.floor(next() * list.length)];
  let y = norm(tf.mul(random([ROWS, WIDTH], {seed}), pick([1e-2, 1, 1e6])));
  for (let layer = 1; layer <= 8; layer++) {
    const dense = (x) => tf.matMul(x, weights(layer));
    y = pick([
      (x) => tf.relu(dense(x)),
      (x) => tf.add(x, dense(tf.elu(dense(x)))),
      (x) => norm(tf.mul(dense(x), 1e6)),
      (x) => tf.add(x, tf.reshape(attention(tf.reshape(x, [-1, 64, WIDTH])), x.shape)),
      (x) => norm(tf.log(tf.add(tf.square(tf.mul(dense(x), 1e-5)), 1e-10))),
      (x) => tf.mul(x, tf.sigmoid(tf.mean(dense(x), 0))),
    ])(y);
  }
  return y;
}

describeOn('TEXEL_HALF', 'texel', {TEXEL_HOST_THRESHOLD: 0, TEXEL_HALF: true}, () => {
  it('stores weights and activations as halves, and the result as float32', async () => {
    expect(tf.backend().floatPrecision()).toBe(16);
    const {passes} = await explain(() =>
      tf.relu(tf.matMul(tf.relu(tf.matMul(random([ROWS, WIDTH]), weights(1))), weights(2))),
    );
    const formats = ({inputs, output}) => [...inputs, output].map(({format}) => format);
    expect(passes.map(formats)).toEqual([
      ['float32', 'float16', 'float16'],
      ['float16', 'float16', 'float32'],
    ]);
  });

  it('rounds to the nearest half, and keeps NaN', async () => {
    tf.env().set('TEXEL_FUSE', false);
    const given = [1 + 2 ** -14, 1 + 2 ** -10 - 2 ** -14, -2047.9, 2049.5, NaN, -65504];
    const rounded = [1, 1 + 2 ** -10, -2048, 2050, NaN, -65504];
    const x = tensorOf([ROWS * WIDTH, 1], (i) => given[i % 6]);
    const y = tf.matMul(
      tf.prelu(x, 1),
      tensorOf([1, 1], () => 1),
    );
    expectValues((await y.data()).slice(0, 6), rounded);
  });

  it('sums in float32', async () => {
    // A sum in halves would stop growing at 2048.
    const ones = (shape) => tensorOf(shape, () => 1);
    expectValues(await tf.matMul(ones([1, 5000]), ones([5000, 1])).data(), [5000]);
    expectValues(await tf.mean(tf.fill([256, 2, 2], 300), [0, 2]).data(), [300, 300]);
    expectValues(await tf.neg(tf.tensor1d([16777217, 1], 'int32')).data(), [-16777217, -1]);
  });

  const large = () => random([ROWS, WIDTH], {low: 1e5, high: 2e5});
  const KEPT = {
    'inputs that are scaled': () => tf.mul(large(), 3),
    'the sums of a product': () => tf.matMul(large(), identity()),
    'what comes from a mean': () =>
      tf.relu(tf.matMul(tf.mean(tf.relu(large()), 0, true), identity())),
    'the results of exp': () => tf.exp(tf.mul(tf.relu(random([ROWS, WIDTH])), 20)),
    logits: () => tf.softmax(tf.relu(tf.matMul(tf.mul(random([ROWS, WIDTH]), 8), identity()))),
  };
  for (const [title, compute] of Object.entries(KEPT)) {
    it(`keeps all the bits of ${title}`, () =>
      expectAsOnCpu(() => tf.matMul(compute(), identity()), FLOAT32));
  }

  it('keeps all the bits of a gradient, however small', () =>
    expectAsOnCpu(() => {
      const dy = tf.mul(tf.sigmoid(random([ROWS, WIDTH])), 1e-9);
      return tf.matMul(random([ROWS, WIDTH], {low: 1, high: 2}), dy, true);
    }, FLOAT32));

  it('keeps all the bits of a filter bank, which works on the raw signal', () =>
    expectAsOnCpu(() => tf.square(tf.matMul(identity(), weights(1))), FLOAT32));

  it('leaves weights outside the range of halves as they are', async () => {
    for (const high of [1e-7, 1e7]) {
      await expectAsOnCpu(
        () => tf.matMul(tf.relu(identity()), random([WIDTH, WIDTH], {low: 0, high})),
        FLOAT32,
      );
    }
  });

  it('stays within 1e-2 of float32 on random networks', async () => {
    for (let seed = 1; seed <= 12; seed++) {
      const [half, full] = [true, false].map((isOn) => {
        tf.env().set('TEXEL_HALF', isOn);
        return tf.tidy(() => randomNetwork(seed).dataSync());
      });
      const error = lengthOf(half.map((value, i) => value - full[i])) / lengthOf(full);
      expect(error).withContext(`seed ${seed}`).toBeGreaterThan(1e-5);
      expect(error).withContext(`seed ${seed}`).toBeLessThan(1e-2);
    }
  });
});
