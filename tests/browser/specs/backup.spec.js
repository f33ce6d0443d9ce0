import * as tf from '@tensorflow/tfjs-core';
import {describeOn, tally} from '../harness/backends.js';
import {countsOf} from '../harness/meter.js';
import {expectValues, random, tensorOf} from '../harness/values.js';

const LOSS = /context was lost/;
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const takeBackup = () => tf.backend().upkeep.backup.take();

async function loseContext() {
  const backend = tf.backend();
  await new Promise((resolve) => {
    const stop = backend.onContextLost(() => resolve(stop()));
    backend.context.gl.getExtension('WEBGL_lose_context').loseContext();
  });
}

/** A result that is on the GPU alone. */
function computed(value) {
  const result = tf.matMul(
    tf.ones([80, 1]),
    tensorOf([1, 80], () => value),
  );
  tf.backend().flush(result);
  return result;
}

/** Each step adds one to a large variable, on the GPU, and to a small one, on the host. */
function counters() {
  const variables = [tf.variable(tf.zeros([80, 80])), tf.variable(tf.scalar(0))];
  const step = () =>
    tf.tidy(() => {
      for (const variable of variables) variable.assign(tf.add(variable, 1));
      tf.backend().flush();
    });
  const counts = () => variables.map((variable) => tf.max(variable).dataSync()[0]);
  return {step, counts};
}

describeOn('a backup', 'texel', {}, () => {
  beforeEach(() => {
    tf.disposeVariables();
    spyOn(console, 'warn');
  });
  afterEach(() => tf.disposeVariables());

  it('lets go of what it was copying if the context is lost meanwhile', async () => {
    tf.env().set('TEXEL_BACKUP_MS', 0);
    counters().step();
    const round = takeBackup();
    expect(tf.backend().session.isCopying()).toBeTrue();
    await Promise.all([expectAsync(round).toBeRejectedWithError(LOSS), loseContext()]);
    expect(tf.backend().session.isCopying()).toBeFalse();
  });

  it('is taken by itself, and lets trained weights and kept results outlive the context', async () => {
    tf.env().set('TEXEL_BACKUP_MS', 20);
    // The timer that earlier specs have left is a long one.
    await sleep(4000);
    const [x, weights, kept] = [random([64, 128]), tf.variable(random([128, 128])), computed(3)];
    const optimizer = tf.train.adam(0.01);
    const train = () =>
      optimizer.minimize(() => tf.mean(tf.square(tf.matMul(x, weights))), true).data();
    for (let step = 0; step < 5; step++) await train();
    const trained = await tf.neg(weights).data();
    await sleep(1500);
    await loseContext();
    expectValues(await tf.neg(weights).data(), trained);
    expectValues(await tf.mean(kept).data(), [3]);
    expect((await train())[0]).toBeGreaterThan(0);
    expect(console.warn).not.toHaveBeenCalled();
  });

  it('brings all variables back from one moment, and says so', async () => {
    const {step, counts} = counters();
    for (let i = 0; i < 3; i++) step();
    const taking = takeBackup();
    step();
    await taking;
    step();
    expect(counts()).toEqual([5, 5]);
    await loseContext();
    expect(counts()).toEqual([3, 3]);
    expect(console.warn).toHaveBeenCalledOnceWith(
      jasmine.stringMatching(/2 of them have gone back/),
    );
    step();
    await loseContext();
    expect(counts()).toEqual([3, 3]);
  });

  it('does not leave a younger variable at a later step than the rest', async () => {
    const older = counters();
    older.step();
    await takeBackup();
    const [younger, written] = [tf.variable(tf.scalar(0)), tf.variable(tf.scalar(7))];
    older.step();
    younger.assign(tf.add(younger, 1));
    await loseContext();
    expect(older.counts()).toEqual([1, 1]);
    expect(() => younger.dataSync()).toThrowError(LOSS);
    expectValues(written.dataSync(), [7]);
  });

  it('leaves what it has not saved an error', async () => {
    const {step, counts} = counters();
    step();
    const young = computed(2);
    await loseContext();
    expect(counts).toThrowError(LOSS);
    expect(() => young.dataSync()).toThrowError(LOSS);
  });

  it('is taken at once when the page is hidden', async () => {
    tf.env().set('TEXEL_BACKUP_MS', 1e6);
    const {step, counts} = counters();
    step();
    const young = computed(2);
    spyOnProperty(document, 'hidden').and.returnValue(true);
    document.dispatchEvent(new Event('visibilitychange'));
    await loseContext();
    expect([counts(), tf.mean(young).dataSync()[0]]).toEqual([[1, 1], 2]);
  });

  it('costs an inference loop no read and no draw, and holds no texture', async () => {
    const weights = tf.tidy(() => tf.variable(random([80, 80])));
    const frame = async () => {
      const y = tf.tidy(() => tf.relu(tf.matMul(random([80, 80]), weights)));
      tf.backend().flush(y);
      await takeBackup();
      y.dispose();
    };
    // Other specs may have left tensors, which the first rounds copy.
    for (let i = 0; i < 3; i++) await frame();
    const {backups} = tally();
    expect(await countsOf(frame)).toEqual(jasmine.objectContaining({reads: 0, draws: 1}));
    expect(tally().backups).toBe(backups);
    const held = tf.memory().numBytesInGPU;
    weights.dispose();
    expect(held - tf.memory().numBytesInGPU).toBeGreaterThanOrEqual(4 * weights.size);
  });
});
