// A software renderer divides exactly, so the suite `specs-reciprocal` runs these as a GPU would.
import * as tf from '@tensorflow/tfjs-core';
import {describeOnBoth} from '../harness/backends.js';
import {expectAsOnCpu, expectValues, generator, tensorOf} from '../harness/values.js';

const EXACT = {relative: 0, absolute: 0};
const LARGEST = 2 ** 128 - 2 ** 104;

const listOf = (length, valueAt) => Array.from({length}, (_, i) => valueAt(i));
const isNormal = (x) => Math.abs(x) >= 2 ** -126 && Math.abs(x) <= LARGEST;

describeOnBoth('division', () => {
  it('gives 1 for any number over itself', async () => {
    const next = generator(1);
    const x = tensorOf([254 * 16], (i) => (-1) ** i * (1 + next()) * 2 ** ((i >> 4) - 126));
    expectValues(await tf.div(x, x).data(), Array(x.size).fill(1));
  });

  it('gives a quotient exactly if it is a float, at any magnitude', async () => {
    const next = generator(2);
    const float = (bits) =>
      Math.floor((1 + next()) * 2 ** (bits - 1)) * 2 ** (Math.floor(next() * 254) - 125 - bits);
    const pairs = listOf(8000, (i) => [float(1 + (i % 23)), (-1) ** i * float(23 - (i % 23))])
      .concat([0.25, 0.5, 1].map((divisor) => [LARGEST, divisor]))
      .filter(([quotient, divisor]) => isNormal(quotient * divisor));
    const [quotients, divisors] = [0, 1].map((side) => pairs.map((pair) => pair[side]));
    const dividends = pairs.map(([quotient, divisor]) => quotient * divisor);
    expectValues(await tf.div(dividends, divisors).data(), quotients);
  });

  it('gives the floor of whole numbers over each other', () =>
    expectAsOnCpu(() => {
      const [a, b] = [tensorOf([400, 1], (i) => i - 200), tensorOf([60], (i) => i + 1)];
      return [tf.floor(tf.div(a, b)), tf.cast(tf.floorDiv(a, b), 'float32')];
    }, EXACT));

  it('gives the reciprocal of each power of two', async () => {
    const powers = listOf(253, (i) => 2 ** (i - 126));
    expectValues(await tf.reciprocal(powers).data(), powers.toReversed());
  });

  it('gives a sigmoid its middle and its ends', async () => {
    expectValues(await tf.sigmoid([0, 30, -200, NaN]).data(), [0.5, 1, 0, NaN]);
  });

  it('gives the mean of equal numbers', async () => {
    for (const length of [3, 7, 41, 49]) {
      const means = tf.mean(
        tensorOf([length, 64], (i) => i % 64),
        0,
      );
      expectValues(await means.data(), listOf(64, Number));
    }
  });

  it('gives the average pool of a flat image', async () => {
    const image = tensorOf([1, 9, 9, 8], (i) => 1 + (i % 8));
    expectValues(await tf.avgPool(image, 7, 1, 'same').data(), image.dataSync());
  });

  it('blends pixels by exact halves and quarters, and their gradients too', () =>
    expectAsOnCpu(
      () =>
        [3, 7, 11].flatMap((size) => {
          const image = tensorOf([1, size, size, 1], (i) => (i * 7) % 16);
          const resize = (x) => tf.image.resizeBilinear(x, [4 * size, 2 * size]);
          return [resize(image), tf.grad(resize)(image)];
        }),
      EXACT,
    ));

  it('counts whole laps around an image that wraps', () =>
    expectAsOnCpu(
      () =>
        [4, 6, 8, 12, 42].map((size) => {
          const image = tensorOf([1, size, size, 1], (i) => i);
          const shift = [[1, 0, size, 0, 1, 2 * size, 0, 0]];
          return tf.image.transform(image, shift, 'nearest', 'wrap');
        }),
      EXACT,
    ));
});
