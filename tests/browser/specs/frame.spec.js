// What a steady frame asks of WebGL.
import * as tf from '@tensorflow/tfjs-core';
import {describeOn, describeOnAllPaths} from '../harness/backends.js';
import {freshBackends} from '../harness/contexts.js';
import {countsOf} from '../harness/meter.js';
import {expectValues, random, tensorOf} from '../harness/values.js';

/** Counts the calls of every method of a context while `work` runs. */
async function callsOf(gl, work) {
  const calls = {};
  const names = Object.entries(Object.getOwnPropertyDescriptors(WebGL2RenderingContext.prototype))
    .filter(([, {value}]) => typeof value === 'function')
    .map(([name]) => name);
  const own = Object.fromEntries(Object.entries(gl));
  for (const name of names) {
    const original = gl[name];
    gl[name] = (...args) => ((calls[name] = (calls[name] ?? 0) + 1), original.apply(gl, args));
  }
  await work().finally(() => {
    for (const name of names) delete gl[name];
    Object.assign(gl, own);
  });
  return calls;
}

/** Blocks like MobileNet's, and four heads like a detector's. */
function makeFrame() {
  const weight = (shape) => random(shape, {low: -0.2, high: 0.2});
  const blocks = Array.from({length: 12}, () =>
    [[3, 3, 16, 1], [16], [1, 1, 16, 16], [16]].map(weight),
  );
  const heads = [4, 8, 12, 20].map((width) => weight([1, 1, 16, width]));
  const values = random([1, 32, 32, 16]).dataSync();
  return async () => {
    const outputs = tf.tidy(() => {
      let x = tf.tensor(values, [1, 32, 32, 16]);
      for (const [spatial, firstBias, pointwise, bias] of blocks) {
        x = tf.relu6(tf.add(tf.depthwiseConv2d(x, spatial, 1, 'same'), firstBias));
        x = tf.add(tf.conv2d(x, pointwise, 1, 'same'), bias);
      }
      return heads.map((filter) => tf.conv2d(x, filter, 1, 'same'));
    });
    const results = await Promise.all(outputs.map((output) => output.data()));
    tf.dispose(outputs);
    return results;
  };
}

async function steadyCalls(gl) {
  const frame = makeFrame();
  for (let i = 0; i < 2; i++) await frame();
  return callsOf(gl, frame);
}

describeOn('a steady frame', 'texel', {TEXEL_PROFILE: 'software'}, () => {
  const startFresh = freshBackends();

  it('reads four outputs by one read, one fence and one copy', async () => {
    const {readPixels, fenceSync, getBufferSubData} = await steadyCalls(await startFresh());
    expect([readPixels, fenceSync, getBufferSubData]).toEqual([1, 1, 1]);
  });

  it('gives the same values by a read for each layer', async () => {
    const frame = makeFrame();
    const shared = await frame();
    tf.env().set('TEXEL_DISABLE', 'sharedReads');
    const {reads} = await countsOf(async () => expect(await frame()).toEqual(shared));
    expect(reads).toBeGreaterThan(4);
  });

  it('gathers up to three outputs of floats and one of integers in a draw', async () => {
    const sources = Array.from({length: 11}, (_, i) =>
      random([300 + 40 * i, 3 + i], {
        seed: i,
        low: -9,
        high: 9,
        dtype: i % 4 ? 'float32' : 'int32',
      }),
    );
    const tensors = sources.map((x) => tf.neg(tf.neg(x)));
    tf.backend().flush();
    let values;
    const {draws, reads} = await countsOf(async () => {
      values = await Promise.all(tensors.map((x) => x.data()));
    });
    values.forEach((each, i) => expectValues(each, sources[i].dataSync()));
    expect([draws, reads]).toEqual([3, 1]);
  });

  it('saves little of a shared context', async () => {
    expect((await steadyCalls(await startFresh())).getParameter).toBeLessThan(50);
  });
});

describeOnAllPaths('tensors that are read together', () => {
  it('keep their bits, whatever their formats and shapes', async () => {
    const canvas = new OffscreenCanvas(5, 3);
    Object.assign(canvas.getContext('2d'), {fillStyle: 'rgb(1 128 254)'}).fillRect(0, 0, 5, 3);
    const ints = tensorOf([37, 5], (i) => (i % 2 ? -1 : 1) * (2 ** 31 - 1 - i), 'int32');
    const floats = tensorOf([1100], (i) => [NaN, Infinity, -Infinity, i / 3][i % 4]);
    const identity = tensorOf([6, 6], (i) => Number(i % 7 === 0));
    const rows = random([301, 6]);
    const cases = [
      [tf.neg(ints), ints.dataSync().map((x) => -x)],
      [tf.abs(floats), floats.dataSync().map(Math.abs)],
      [tf.greater(ints, 0), ints.dataSync().map((x) => x > 0)],
      [tf.matMul(rows, identity), rows.dataSync()],
      [tf.browser.fromPixels(canvas, 4), Array(15).fill([1, 128, 254, 255]).flat()],
      [tf.neg(tf.scalar(3)), [-3]],
      // These do not fit the same read.
      ...[0, 1].map(() => [tf.add(tf.zeros([600, 1001]), rows.min()), undefined]),
    ];
    const results = await Promise.all(cases.map(([tensor]) => tensor.data()));
    const least = Array(600 * 1001).fill(Math.min(...rows.dataSync()));
    cases.forEach(([, expected], i) => expectValues(results[i], expected ?? least));
  });

  it('do not see later inputs that take the place of theirs', async () => {
    const values = new Float32Array(3 * 5000);
    const reads = [1, 2, 3].map((value) =>
      tf.tidy(() => ({read: [tf.neg(tf.tensor(values.fill(value), [5000, 3]))]})).read[0].data(),
    );
    expect((await Promise.all(reads)).map((each) => [...new Set(each)])).toEqual([
      [-1],
      [-2],
      [-3],
    ]);
  });
});
