import * as tf from '@tensorflow/tfjs-core';
import {capture} from '../../../dist/index.js';
import {describeOn, describeOnBoth, describeOnGpu} from '../harness/backends.js';
import {expectValues, tensorOf} from '../harness/values.js';

const first = (x) => x.dataSync()[0];

const ORIGINS = {
  written: (size) => tensorOf([size], () => 1),
  used(size) {
    const x = ORIGINS.written(size);
    first(tf.neg(x));
    return x;
  },
  computed: (size) => tf.neg(tensorOf([size], () => -1)),
  variable: (size) => tf.variable(ORIGINS.computed(size)),
};

function editSpecs() {
  for (const [origin, make] of Object.entries(ORIGINS)) {
    it(`of a ${origin} tensor reach later ops, and no earlier one`, async () => {
      for (const size of [3, 4096]) {
        for (const read of [(x) => x.bufferSync().values, (x) => x.data()]) {
          const x = make(size);
          const array = await read(x);
          const results = [1, 100, NaN, 0, -0].map((value) => {
            array[0] = value;
            return tf.tile(x, [2]);
          });
          expect(results.map(first)).toEqual([1, 100, NaN, 0, -0]);
          expect(x.dataSync()).toBe(array);
          x.dispose();
        }
      }
    });
  }

  it('count through either of two pending reads', async () => {
    const x = ORIGINS.computed(500);
    const arrays = await Promise.all([x.data(), x.data()]);
    arrays.forEach((array, i) => (array[i] = 10));
    expect(first(tf.sum(x))).toBe(518);
  });

  it('reach no other tensor', () => {
    const replayed = capture((x) => x);
    const copiers = [
      (x) => tf.tile(x, [1]),
      (x) => tf.slice(x, 0),
      (x) => tf.pad(x, [[0, 0]]),
      (x) => tf.stack([x]),
      (x) => tf.split(x, 1)[0],
      replayed,
    ];
    for (const copy of copiers) {
      const original = ORIGINS.computed(8);
      const copied = copy(original);
      copied.dataSync()[0] = 9;
      original.dataSync()[1] = 7;
      expect([first(tf.sum(original)), first(tf.sum(copied))]).toEqual([14, 16]);
    }
    replayed.dispose();
  });

  it('reach a reshaped tensor, as on stock', () => {
    const x = ORIGINS.used(4);
    tf.reshape(x, [2, 2]).dataSync()[0] = 9;
    expect(first(tf.sum(x))).toBe(12);
  });

  it('of the array given to tf.tensor count until the first op only, read or not', () => {
    for (const look of [() => {}, first]) {
      const given = new Float32Array(200);
      const x = tf.tensor(given);
      look(x);
      given[0] = 1;
      expect(first(tf.sum(x))).toBe(1);
      given.fill(5);
      expect([first(tf.sum(x)), first(x)]).toEqual([1, 1]);
    }
  });
}

describeOnBoth('edits', editSpecs);
describeOn('edits with default flags', 'texel', {TEXEL_HOST_START: true}, editSpecs);

describeOnGpu('a tensor that has been read', () => {
  it('goes on working in ops after a lost context', async () => {
    const tensors = [ORIGINS.computed(10), ORIGINS.computed(10000)];
    const complex = tf.complex(ORIGINS.computed(10), tf.mul(ORIGINS.computed(10), 2));
    for (const x of [...tensors, complex]) await x.data();
    tf.backend().context.gl.getExtension('WEBGL_lose_context').loseContext();
    expectValues(
      [...tensors, tf.imag(complex)].map((x) => first(tf.sum(x))),
      [10, 10000, 20],
    );
  });
});
