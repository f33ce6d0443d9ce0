// Reductions of a few short rows, which each fragment that needs them works out for itself.
import * as tf from '@tensorflow/tfjs-core';
import {explain} from '../../../dist/index.js';
import {norm} from '../../../web/bench/transformers.ts';
import {describeOnAllPaths, describeOnGpu} from '../harness/backends.js';
import {expectAsOnCpu, random} from '../harness/values.js';

const project = (x, seed = 2) => tf.matMul(x, random([x.shape.at(-1), 10], {seed}));

const READERS = {
  'a softmax': (x) => tf.softmax(x),
  'a layer norm': norm,
  'one norm after another': (x) => tf.logSoftmax(norm(x)),
  'a product': (x) => project(norm(x)),
  'three products': (x) => ((y) => [2, 3, 4].map((seed) => project(y, seed)))(norm(x)),
  'a product of two norms': (x) => tf.matMul(norm(x), tf.softmax(x), false, true),
  'a sum of two norms': (x) => tf.add(norm(x), tf.softmax(tf.reverse(x, 0))),
  'other rows': (x) => tf.sum(tf.reverse(norm(x), 0), 0),
  'a concat': (x) => tf.concat([project(x), tf.softmax(x)], 1),
  'a comparison of integers': (x) => {
    const counts = tf.cast(tf.mul(x, 100), 'int32');
    return tf.greater(tf.max(counts, 1, true), counts);
  },
};

describeOnAllPaths('the statistics of a row', () => {
  for (const [name, read] of Object.entries(READERS)) {
    it(`serve ${name}`, () =>
      expectAsOnCpu(() =>
        [
          [1, 64],
          [3, 13],
        ].flatMap((shape) => read(random(shape))),
      ));
  }
});

describeOnGpu('the statistics of a row', () => {
  it('take no pass of their own unless the rows are many', async () => {
    const passesFor = async (x) => (await explain(() => tf.tidy(() => norm(x)))).passes.length;
    expect([await passesFor(random([4, 48])), await passesFor(random([2048, 256]))]).toEqual([
      1, 2,
    ]);
  });
});
