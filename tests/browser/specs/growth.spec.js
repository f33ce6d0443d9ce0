import * as tf from '@tensorflow/tfjs-core';
import {capture, explain} from '../../../dist/index.js';
import {transformerLayer} from '../../../web/bench/transformers.ts';
import {describeOn, describeOnAllPaths, describeOnGpu} from '../harness/backends.js';
import {countsOf} from '../harness/meter.js';
import {expectAsOnCpu, expectValues, random, tensorOf} from '../harness/values.js';

const EXACT = {relative: 0, absolute: 0};

/** Each version of a tensor that is read, and so computed, after each of `count` appends. */
function versions(shape, axis, count, extent = 1) {
  const all = [tf.neg(random(shape))];
  for (let seed = 2; all.length <= count; seed++) {
    all.push(tf.concat([all.at(-1), tf.neg(random(shape.with(axis, extent), {seed}))], axis));
    all.at(-1).dataSync();
  }
  return all;
}
const flat = (tensors) => tf.concat(tensors.map((x) => tf.reshape(x, [-1])));

/** Gives a function that decodes one token, and gives its output. */
function decoder(width, heads) {
  const layers = [0, 1].map(() => ({
    layer: transformerLayer(width, heads),
    cache: [1, 2].map((seed) => random([heads, 1, width / heads], {seed})),
  }));
  let seed = 0;
  const remember = (entry) => (pair) =>
    (entry.cache = entry.cache.map((old, i) => tf.concat([old, pair[i]], 1)));
  return () =>
    layers.reduce(
      (y, entry) => entry.layer(y, remember(entry)),
      random([1, width], {seed: ++seed}),
    );
}

describeOnAllPaths('a tensor that grows', () => {
  it('leaves each earlier version as it was', async () => {
    for (const [shape, axis, extent] of [
      [[3, 2, 8], 1, 1],
      [[3, 2, 7], 1, 2],
      [[4, 20], 0, 3],
      [[2, 3, 9, 2], 3, 1],
    ]) {
      await expectAsOnCpu(() => flat(versions(shape, axis, 26, extent)), EXACT);
    }
  });

  it('can branch, as in a beam search', () =>
    expectAsOnCpu(() => {
      const all = versions([2, 2, 8], 1, 5);
      const branch = (old, seed) => tf.concat([old, tf.neg(random([2, 1, 8], {seed}))], 1);
      const branches = [branch(all[5], 7), branch(all[5], 8), branch(all[3], 9)];
      branches[0].dataSync();
      return flat([...branches, ...branches.map(branch), ...all]);
    }, EXACT));

  it('can grow by a part of itself, or of an earlier version', () =>
    expectAsOnCpu(() => {
      const all = versions([4, 16], 0, 4);
      for (const source of [4, 3, 6]) {
        all.push(tf.concat([all.at(-1), tf.slice(all[source], 1, 1)]));
        all.at(-1).dataSync();
      }
      return flat(all);
    }, EXACT));

  it('can grow on the host and on the GPU by turns', async () => {
    tf.env().set('TEXEL_HOST_THRESHOLD', 1);
    await expectAsOnCpu(() => {
      const all = [tf.neg(random([5, 3, 12]))];
      for (let seed = 2; seed < 30; seed++) {
        tf.env().set('TEXEL_HOST_START', seed % 7 < 4);
        all.push(tf.concat([all.at(-1), tf.sign(random([5, 1, 12], {seed}))], 1));
        if (seed % 3 > 0) tf.max(all.at(-1), seed % 3).dataSync();
      }
      return all;
    }, EXACT);
  });

  it('can outgrow the height of a texture', async () => {
    tf.env().set('TEXEL_MAX_TEXTURE_SIZE', 32);
    await expectAsOnCpu(() => versions([2, 26, 8], 1, 10), EXACT);
  });

  it('gives each call of a captured function a result of its own', async () => {
    const cache = versions([2, 16], 0, 3).at(-1);
    const append = capture((row) => tf.concat([cache, row]));
    const results = [1, 2, 3].map((value) => append(tf.neg(tf.fill([1, 16], value))));
    for (const result of results) await result.data();
    expectValues(
      await tf.concat(results.map((x) => tf.slice(x, [5, 0], [1, 1]))).data(),
      [-1, -2, -3],
    );
    append.dispose();
  });

  it('serves attention at every length', async () => {
    for (const heads of [1, 3]) {
      await expectAsOnCpu(() => {
        let [keys, values] = [1, 2].map((seed) => random([heads, 1, 16], {seed}));
        const outputs = [];
        for (let seed = 3; seed < 24; seed++) {
          const token = tf.neg(random([heads, 1, 16], {seed}));
          keys = tf.concat([keys, token], 1);
          values = tf.concat([values, tf.square(token)], 1);
          outputs.push(tf.matMul(tf.softmax(tf.matMul(token, keys, false, true)), values));
          outputs.at(-1).dataSync();
        }
        return flat(outputs);
      });
    }
  });
});

describeOnGpu('two tensors that grow side by side', () => {
  it('can each be drawn to a texture that was just read', async () => {
    const row = (value) => {
      const {texture, texShape} = tf.neg(tensorOf([1, 192], () => -value)).dataToGPU();
      const [height, width] = texShape;
      return tf.tensor({texture, height, width, channels: 'RGBA'}, [1, 192], 'float32');
    };
    for (let summedAt = 2; summedAt < 9; summedAt++) {
      let caches = [row(1), row(1)];
      for (let length = 2; length <= 9; length++) {
        const [old, token] = [caches, row(length)];
        caches = old.map((cache) => tf.concat([cache, token]));
        tf.dispose([old, token]);
        if (length === summedAt) tf.tidy(() => tf.add(...caches.map((x) => tf.sum(x))).dataSync());
      }
      const expected = Array.from({length: 9 * 192}, (_, i) => 1 + Math.floor(i / 192));
      for (const cache of caches) expectValues(await cache.data(), expected);
    }
  });
});

for (const profile of ['apple', 'mali', 'desktop', 'software']) {
  describeOn(`a decoder on ${profile}`, 'texel', {TEXEL_PROFILE: profile}, () => {
    for (const heads of [1, 4]) {
      it(`with ${heads} heads links no program from step 10 to step 200`, async () => {
        tf.env().set('TEXEL_HOST_THRESHOLD', 0);
        const decode = decoder(64, heads);
        const steps = (count) =>
          countsOf(() => Array.from({length: count}, () => decode().dataSync()));
        await steps(9);
        const {programs, draws} = await steps(191);
        expect(programs).toBe(0);
        expect(draws / 191).toBeGreaterThan(10);
      });
    }
  });
}

for (const [profile, most] of Object.entries({apple: 7, software: 9})) {
  const flags = {TEXEL_PROFILE: profile, TEXEL_HOST_THRESHOLD: 0};
  describeOn(`a decoder's layer on ${profile}`, 'texel', flags, () => {
    it(`takes ${most} passes, none of which copies a view`, async () => {
      const decode = decoder(256, 4);
      for (let step = 0; step < 9; step++) decode().dataSync();
      const {passes} = await explain(decode);
      expect(passes.length).toBeLessThanOrEqual(2 * most);
      expect(passes.filter(({kernels}) => kernels.length === 0)).toEqual([]);
    });
  });
}
