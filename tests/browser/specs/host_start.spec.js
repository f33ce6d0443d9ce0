import * as tf from '@tensorflow/tfjs-core';
import * as tfl from '@tensorflow/tfjs-layers';
import {capture, explain, warmUp} from '../../../dist/index.js';
import {describeOn} from '../harness/backends.js';
import {freshBackends} from '../harness/contexts.js';
import {countsOf} from '../harness/meter.js';
import {expectValues, random} from '../harness/values.js';

const CLOSE = {relative: 1e-3, absolute: 1e-4};
const built = () => tf.backend().context.builder.finish();
const nextTask = () => new Promise((resolve) => setTimeout(resolve));

/** Runs `work` on a driver that builds nothing meanwhile, however often a slow machine pauses. */
async function whileNothingIsBuilt(work) {
  const {gpu} = tf.backend().context;
  const {advance} = gpu;
  gpu.advance = () => 1;
  try {
    return await work();
  } finally {
    gpu.advance = advance;
  }
}

/** It is cut into several plans, with a small result and a single number at the first cut. */
function makeModel() {
  const filter = random([3, 3, 8, 8], {low: -0.15, high: 0.15});
  const dense = random([8, 8]);
  return (image) =>
    tf.tidy(() => {
      let y = image;
      const means = tf.mean(tf.conv2d(y, filter, 1, 'same'), [1, 2]);
      const scale = tf.max(means);
      for (let i = 0; i < 45; i++) {
        y = tf.tanh(tf.add(tf.mul(tf.conv2d(y, filter, 1, 'same'), 2), i ? 0.1 : scale));
      }
      return tf.add(tf.mul(tf.mean(y, [1, 2]), tf.exp(scale)), tf.matMul(tf.neg(means), dense));
    });
}
const input = () => random([1, 32, 32, 8]);

/** Runs `frame` once, lets the programs be built, and checks that the GPU then runs it alike. */
async function expectTakeOver(frame) {
  let early, late;
  const first = await whileNothingIsBuilt(() => countsOf(async () => (early = await frame())));
  expect([first.draws, first.reads]).withContext('the first frame').toEqual([0, 0]);
  await built();
  const second = await countsOf(async () => (late = await frame()));
  expect(second.draws).toBeGreaterThan(0);
  expectValues(early, late, CLOSE);
  tf.env().set('TEXEL_HOST_START', false);
  const steady = await countsOf(frame);
  expect([second.programs, steady.programs, steady.draws]).toEqual([0, 0, second.draws]);
}

describeOn('starting on the host', 'texel', {TEXEL_HOST_START: true}, () => {
  const startFresh = freshBackends();
  let gl;
  beforeEach(async () => (gl = await startFresh()));

  it("gives the first frame, and builds the very programs of the GPU's frames", async () => {
    const model = makeModel();
    await expectTakeOver(() => model(input()).data());
  });

  it('covers pictures, and capture', async () => {
    const canvas = new OffscreenCanvas(100, 90);
    const painter = canvas.getContext('2d');
    painter.fillRect(0, 0, 100, 90);
    painter.fillStyle = 'rgb(10 120 230)';
    painter.fillRect(5, 0, 70, 60);
    const filter = random([3, 3, 3, 4]);
    const model = capture((image) => tf.conv2d(tf.div(image, 255), filter, 1, 'same'));
    await expectTakeOver(() => model(tf.browser.fromPixels(canvas)).data());
    model.dispose();
  });

  it('starts again after a lost context', async () => {
    const [x, w] = [random([200, 300]), random([300, 300])];
    await warmUp(() => tf.matMul(x, w));
    const extension = gl.getExtension('WEBGL_lose_context');
    const event = (name) => new Promise((resolve) => gl.canvas.addEventListener(name, resolve));
    extension.loseContext();
    await event('webglcontextlost');
    const meanwhile = await tf.matMul(x, w).data();
    await nextTask();
    extension.restoreContext();
    await event('webglcontextrestored');
    await expectTakeOver(() => tf.matMul(x, w).data());
    expectValues(meanwhile, await tf.matMul(x, w).data(), CLOSE);
  });

  it('trains alike across the change of sides', async () => {
    const train = async () => {
      const [x, weights] = [random([128, 256]), tf.variable(random([256, 256]))];
      const optimizer = tf.train.momentum(0.5, 0.5);
      const loss = () => tf.mean(tf.square(tf.tanh(tf.div(tf.matMul(x, weights), 8))));
      const draws = [];
      const threeSteps = async () => {
        for (let step = 0; step < 3; step++) {
          const counts = await countsOf(() => optimizer.minimize(loss, true, [weights]).data());
          draws.push(counts.draws > 0);
        }
      };
      await whileNothingIsBuilt(threeSteps);
      await built();
      await threeSteps();
      const values = await weights.data();
      weights.dispose();
      optimizer.dispose();
      return {draws, values};
    };
    const mixed = await train();
    expect(mixed.draws).toEqual([false, false, false, true, true, true]);
    tf.env().set('TEXEL_HOST_START', false);
    expectValues(mixed.values, (await train()).values, CLOSE);
  });

  it('moves to the GPU in a program that never yields', () => {
    const [x, w] = [random([200, 300]), random([300, 300])];
    const draws = spyOn(gl, 'drawArrays').and.callThrough().calls;
    const first = tf.matMul(x, w).dataSync();
    let [frames, last] = [1];
    for (; draws.count() === 0 && frames < 200; frames++) {
      last = tf.tidy(() => tf.matMul(x, w).dataSync());
    }
    expect(frames).toBeGreaterThan(2);
    expect(frames).toBeLessThan(200);
    expectValues(last, first, CLOSE);
  });

  it('gives the page its turns in a loop that only awaits data()', async () => {
    const x = random([1000]);
    let turns = 0;
    const timer = setInterval(() => turns++, 1);
    const {draws} = await countsOf(async () => {
      for (let i = 0; turns < 3 && i < 100_000; i++) {
        const y = tf.neg(x);
        await y.data();
        y.dispose();
      }
    });
    clearInterval(timer);
    expect([draws, turns >= 3]).toEqual([0, true]);
  });

  it('leaves heavy work to the GPU, and does not block for it in data()', async () => {
    const y = tf.sum(tf.add(tf.range(0, 4096), tf.ones([2048, 1])), 0);
    const asked = spyOn(gl, 'getProgramParameter').and.callThrough().calls;
    const heap = tf.memory().numBytesInWasmHeap;
    const reading = y.data();
    y.dispose();
    expect(asked.count()).toBe(0);
    expect((await reading)[4095]).toBe(2048 * 4096);
    expect(tf.memory().numBytesInWasmHeap).toBe(heap);
  });

  it('keeps a tiny network on the host for good', async () => {
    const model = tfl.sequential({
      layers: [
        tfl.layers.dense({inputShape: [2], units: 16, activation: 'relu'}),
        tfl.layers.dense({units: 4, activation: 'softmax'}),
      ],
    });
    const optimizer = tf.train.adam();
    model.compile({optimizer, loss: 'categoricalCrossentropy'});
    const labels = tf.oneHot(random([256], {low: 0, high: 4, dtype: 'int32'}), 4);
    const {programs} = await countsOf(async () => {
      await model.fit(random([256, 2]), labels, {epochs: 3, batchSize: 64, verbose: 0});
      await nextTask();
    });
    expect(programs).toBe(0);
    model.dispose();
    optimizer.dispose();
  });

  it('builds the programs of heavy work that is dropped unread', async () => {
    const [x, w] = [random([200, 300]), random([300, 300])];
    const predict = () => tf.softmax(tf.matMul(x, w));
    tf.tidy(() => void predict());
    await nextTask();
    await built();
    const {draws, programs} = await countsOf(() => predict().data());
    expect([draws > 0, programs]).toEqual([true, 0]);
  });

  it('is told of by explain', async () => {
    const [x, w] = [random([200, 300]), random([300, 300])];
    const placeOf = async (fn) => (await explain(fn)).place;
    expect(await placeOf(() => tf.neg(random([1000])))).toBe('host');
    expect(await placeOf(() => tf.matMul(x, w))).toBe('host-for-now');
    await built();
    expect(await placeOf(() => tf.matMul(x, w))).toBe('gpu');
  });

  it('is left out by tf.time, and by a threshold of 0', async () => {
    const [x, w] = [random([40, 40]), random([40, 40])];
    const drawsOf = async (work) => (await countsOf(work)).draws;
    expect(await drawsOf(() => tf.matMul(x, w).data())).toBe(0);
    expect(await drawsOf(() => tf.time(() => tf.matMul(x, w)))).toBeGreaterThan(0);
    expect(await drawsOf(() => tf.matMul(x, w).data())).toBe(0);
    tf.env().set('TEXEL_HOST_THRESHOLD', 0);
    expect(await drawsOf(() => tf.matMul(x, w).data())).toBeGreaterThan(0);
  });
});
