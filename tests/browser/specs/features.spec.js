import * as tf from '@tensorflow/tfjs-core';
import * as tfl from '@tensorflow/tfjs-layers';
import {capture, explain, warmUp} from '../../../dist/index.js';
import {describeOnBoth, describeOnGpu} from '../harness/backends.js';
import {countsOf} from '../harness/meter.js';
import {expectValues, random} from '../harness/values.js';

describeOnBoth('capture', () => {
  it('runs its function once for each set of shapes, and gives its results', async () => {
    const weights = random([6, 3]);
    const fn = jasmine.createSpy().and.callFake(({x}, scale) => ({
      y: [tf.softmax(tf.mul(tf.matMul(x, weights), scale))],
      x,
      label: 'a',
    }));
    const captured = capture(fn);
    for (const [rows, seed, scale] of [
      [2, 1, 2],
      [2, 2, 2],
      [5, 3, 2],
      [2, 4, 2],
      [2, 5, 3],
    ]) {
      const x = random([rows, 6], {seed});
      const result = captured({x}, scale);
      expectValues(
        await result.y[0].data(),
        await tf.softmax(tf.mul(tf.matMul(x, weights), scale)).data(),
        {relative: 1e-6},
      );
      expectValues(await result.x.data(), await x.data());
      expect(result.label).toBe('a');
    }
    expect(fn.calls.count()).toBe(3);
    captured.dispose();
  });

  it('sees the current values of variables', async () => {
    const model = tfl.sequential({
      layers: [tfl.layers.dense({inputShape: [2], units: 1, useBias: false})],
    });
    const predict = capture((x) => model.predict(x));
    for (const weight of [1, 10]) {
      model.setWeights([tf.tensor2d([[weight], [1]])]);
      expectValues(await predict(tf.tensor2d([[2, 3]])).data(), [2 * weight + 3]);
    }
    predict.dispose();
    model.dispose();
  });

  it('replays an optimiser step, whose variables the first call makes', async () => {
    const train = async (wrap) => {
      const weight = tf.variable(tf.tensor1d([1, 2]));
      const optimizer = tf.train.adam(0.1);
      const step = wrap((target) =>
        optimizer.minimize(() => tf.sum(tf.squaredDifference(weight, target)), true, [weight]),
      );
      for (let i = 0; i < 5; i++) step(tf.tensor1d([i, -i]));
      const values = await weight.data();
      weight.dispose();
      optimizer.dispose();
      return values;
    };
    expectValues(await train(capture), await train((fn) => fn), {relative: 1e-5});
  });

  it('fits tf.tidy, and leaks nothing', () => {
    const x = random([4]);
    const counts = () => [tf.memory().numTensors, tf.backend().numDataIds()];
    const before = counts();
    const captured = capture((input) => [tf.exp(tf.neg(input)), tf.ones([3])]);
    for (let i = 0; i < 3; i++) tf.tidy(() => void captured(x));
    expect(counts()).toEqual(before);
    captured.dispose();
    expect(() => captured(x)).toThrowError(/has been disposed/);
  });

  it('refuses to read what depends on an input, and nothing else', async () => {
    expect(() => capture((x) => tf.mul(x, tf.neg(x).dataSync()[0]))(random([4]))).toThrowError(
      /cannot read a value that depends on its inputs/,
    );
    expect(() => capture(async (x) => x)(random([4]))).toThrowError(/must not be async/);
    const readsConstant = capture((x) => tf.mul(x, tf.neg(tf.tensor1d([2, 3])).dataSync()[0]));
    expectValues(await readsConstant(tf.tensor1d([1, 2])).data(), [-2, -4]);
  });

  it('can be differentiated', async () => {
    expectValues(
      await tf
        .grad(capture((x) => tf.square(x)))(tf.tensor1d([1, 2]))
        .data(),
      [2, 4],
    );
  });
});

describeOnGpu('warmUp', () => {
  it('links all that a function needs, draws one texel with each, and reports progress', async () => {
    const [x, filter] = [random([1, 16, 16, 4]), random([3, 3, 4, 4])];
    // Long enough to be cut into several plans, with epilogues that no other spec has.
    const model = () =>
      tf.tidy(() => {
        let y = x;
        for (let i = 0; i < 90; i++) {
          y = (i % 2 ? tf.asinh : tf.atan)(tf.ceil(tf.conv2d(y, filter, 1, 'same')));
        }
        return tf.transpose(y);
      });
    const tensors = tf.memory().numTensors;
    const progress = [];
    const {draws, programs} = await countsOf(() =>
      warmUp(model, {onProgress: (...counts) => progress.push(counts)}),
    );
    expect(draws).toBe(programs);
    expect(programs).toBeGreaterThan(1);
    const total = progress[0][1];
    expect(progress).toEqual(Array.from({length: total + 1}, (_, done) => [done, total]));
    expect(tf.memory().numTensors).toBe(tensors);
    expect(await countsOf(() => model().data())).toEqual(
      jasmine.objectContaining({programs: 0, draws: 91}),
    );
  });

  it("leaves variables as they were, the optimiser's own too", async () => {
    const train = async (warmsUp) => {
      const weight = tf.variable(tf.tensor1d([1, 2]));
      const optimizer = tf.train.adam(0.1);
      const step = () => optimizer.minimize(() => tf.sum(tf.square(weight)), true, [weight]);
      if (warmsUp) await warmUp(step);
      const values = [...(await weight.data())];
      for (let i = 0; i < 2; i++) step();
      values.push(...(await weight.data()));
      weight.dispose();
      optimizer.dispose();
      return values;
    };
    expectValues(await train(true), await train(false));
  });

  it('keeps the weights of a model that its function loads', async () => {
    let weight;
    await warmUp(() => {
      weight = tf.variable(tf.zeros([2]));
      weight.assign(tf.tensor1d([3, 4]));
    });
    expectValues(await weight.data(), [3, 4]);
    weight.dispose();
  });

  it('spoils no value that its function keeps, and recovers from one that throws', async () => {
    let kept;
    await warmUp(() => (kept = tf.keep(tf.neg(tf.tensor1d([1, 2])))));
    await expectAsync(
      warmUp(() => tf.matMul(random([2, 3]), random([2, 3]))),
    ).toBeRejectedWithError(/inner shapes/);
    expectValues(await kept.data(), [-1, -2]);
    kept.dispose();
  });
});

describeOnGpu('explain', () => {
  it('gives each pass with its kernels, shapes, tile and bytes, and a trace of them', async () => {
    const [x, w] = [random([4096, 32]), random([32, 16])];
    const {passes, trace} = await explain(() => tf.sum(tf.relu(tf.matMul(x, w)), 1));
    expect(passes.map(({kernels}) => kernels)).toEqual([['BatchMatMul', 'Relu'], ['Sum']]);
    expect(passes[0].inputs.map(({shape}) => shape)).toEqual([
      [4096, 32],
      [32, 16],
    ]);
    expect(passes[0].bytes).toBe(4 * (4096 * 32 + 32 * 16 + 4096 * 16));
    expect(passes[0].schedules[0].name).toContain(`${passes[0].tile[0]}x4`);
    expect(passes[0].estimatedMs).toBeGreaterThan(passes[1].estimatedMs);
    expect(passes[0].tile[0]).toBeGreaterThan(1);
    const [first, second] = JSON.parse(JSON.stringify(trace)).traceEvents;
    expect([first.ph, first.name, second.ts]).toEqual(['X', 'BatchMatMul + Relu', first.dur]);
    expect(first.dur).toBeGreaterThan(0);
  });
});
