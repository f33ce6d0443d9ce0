import * as tf from '@tensorflow/tfjs-core';
import {explain, tune, useTuning} from '../../../dist/index.js';
import {describeOn, describeOnGpu, useBackend} from '../harness/backends.js';
import {randomInputs, runRandomGraph} from '../harness/random_graph.js';
import {forEachSchedule} from '../harness/schedules.js';
import stored from '../harness/tuning_v1.json';
import {expectAsOnCpu, expectValues, random, tensorOf} from '../harness/values.js';

const conv = (shape, filter, stride = 1, pad = 'same') =>
  tf.relu(tf.add(tf.conv2d(random(shape), random(filter), stride, pad), random([filter[3]])));
const depthwise = (shape, taps, stride) =>
  tf.relu6(tf.depthwiseConv2d(random(shape), random([taps, taps, shape[3], 1]), stride, 'same'));
const upsampled = (shape, size, halfPixelCenters) =>
  tf.neg(tf.image.resizeBilinear(random(shape), size, false, halfPixelCenters));
const schedulesOf = async (fn) =>
  (await explain(fn)).passes.map(({schedules}) => schedules[0]?.name);

describeOnGpu('every schedule', () => {
  const LAYERS = {
    'a batched matmul with a ragged end': [
      () => tf.matMul(random([2, 13, 70]), random([2, 70, 6])),
      /parts 2/,
    ],
    'a matmul of transposes': [
      () => tf.matMul(random([16, 11]), random([9, 16]), true, true),
      /8x4 unroll 2/,
    ],
    'a matmul of rows that are computed as they are read': [
      () => {
        const [x, skipped] = [1, 2].map((seed) => random([24, 32], {seed}));
        const stored = tf.matMul(skipped, random([32, 32]));
        const mixed = tf.add(tf.mul(x, random([32])), stored);
        return [tf.matMul(mixed, random([32, 6])), stored];
      },
      /8x4 unroll 4/,
    ],
    'a sum over pixels': [
      () => tf.sum(tf.mul(random([2, 16, 24, 6]), random([6])), [1, 2]),
      /parts \d+ unroll 8/,
    ],
    'the maxima of columns': [() => tf.max(random([40, 9], {dtype: 'int32'}), 0), /unroll 8/],
    'a convolution to one channel': [() => conv([1, 4, 8, 5], [3, 3, 5, 1]), /span 8x4/],
    'a convolution to two channels': [() => conv([1, 4, 8, 8], [3, 3, 8, 2]), /parts 2/],
    'a 3x3 convolution of odd size': [() => conv([2, 5, 7, 8], [3, 3, 8, 6]), /winograd/],
    'a strided 5x5 convolution': [() => conv([1, 4, 16, 6], [5, 5, 6, 5], 2), /span 8x4/],
    'a wide convolution': [() => conv([1, 2, 14, 3], [1, 7, 3, 4], 1, 'valid'), /rolling/],
    'a depthwise convolution': [() => depthwise([1, 8, 16, 10], 3, 2), /span/],
    'a pool': [() => tf.avgPool(random([1, 5, 8, 4]), 3, 1, 'same'), /span 8x4/],
    'a doubling of pixels': [() => upsampled([2, 3, 8, 6], [6, 16], true), /span 8x4/],
    'a doubling from the corner': [() => upsampled([1, 2, 2, 3], [3, 4], false), /span 4x4/],
    'a resize to four times the width': [() => upsampled([1, 5, 4, 2], [4, 16], true), /span 8x4/],
    'a resize to eight times the width': [() => upsampled([1, 2, 3, 4], [2, 24], true), /span 8x4/],
  };
  for (const [layer, [compute, expected]] of Object.entries(LAYERS)) {
    it(`computes ${layer}`, async () => {
      expect((await forEachSchedule(compute, () => expectAsOnCpu(compute))).join()).toMatch(
        expected,
      );
    });
  }

  it('keeps an infinite input out of the outputs that do not see it', async () => {
    const compute = () => {
      const images = tensorOf([1, 6, 6, 4], (i) => (i === 57 ? Infinity : i % 5));
      return tf.conv2d(images, random([3, 3, 4, 4], {low: 0.5}), 1, 'same');
    };
    expect((await forEachSchedule(compute, () => expectAsOnCpu(compute))).join()).toMatch(
      /winograd/,
    );
  });

  it('keeps NaN from the upsampled pixels in which it has no weight', async () => {
    const pixels = [1, 3, NaN, 5, 7, 9, 11, 13];
    const expected = [1, 2, 3, NaN, NaN, NaN, 5, 5, 7, 8, 9, 10, 11, 12, 13, 13];
    const compute = () =>
      tf.image.resizeBilinear(
        tensorOf([2, 4, 4], (i) => pixels[i >> 2]),
        [2, 8],
      );
    const check = async () =>
      expectValues(
        await compute().data(),
        expected.flatMap((value) => Array(4).fill(value)),
      );
    expect((await forEachSchedule(compute, check)).join()).toMatch(/span/);
  });

  it(
    'gives the same results for the random graphs',
    async () => {
      const [first, count] = ['FIRST_SEED', 'SEEDS'].map((flag) => tf.env().getNumber(flag));
      for (let seed = first; seed < first + count / 2; seed++) {
        const compute = () => runRandomGraph(seed, randomInputs(seed)).at(-1);
        await useBackend('texel-cpu');
        const expected = tf.tidy(() => compute().dataSync());
        await useBackend('texel', {TEXEL_HOST_THRESHOLD: 0});
        await forEachSchedule(compute, (label) =>
          expectValues(
            tf.tidy(() => compute().dataSync()),
            expected,
            {context: `seed ${seed}, ${label}`},
          ),
        );
      }
    },
    2 ** 30,
  );
});

describeOn('tuning', 'texel', {TEXEL_HOST_THRESHOLD: 0, TEXEL_PROFILE: 'software'}, () => {
  const product = () => tf.matMul(random([24, 64]), random([64, 16]));
  const convolution = () => conv([1, 8, 8, 8], [3, 3, 8, 8]);
  let renderer;
  let used;
  beforeEach(async () => {
    ({renderer} = await explain(() => {}));
    used = stored;
  });
  afterEach(() =>
    useTuning({
      ...used,
      renderer,
      choices: used.choices.map(({work}) => ({work, schedule: 'none'})),
    }),
  );

  it('applies a stored tuning of version 1', async () => {
    tf.env().set('TEXEL_PROFILE', 'desktop');
    expect(useTuning(JSON.stringify({...stored, renderer}))).toBeTrue();
    expect((await schedulesOf(product))[0]).toBe('direct 4x4 parts 2');
    expect((await schedulesOf(convolution))[0]).toBe('winograd 8x4 unroll 2');
    await expectAsOnCpu(() => [product(), convolution()]);
  });

  it('keeps the winners, reports progress, and leaves variables alone', async () => {
    const weights = tf.variable(random([40, 24]));
    const before = await weights.data();
    const step = () => {
      weights.assign(tf.neg(weights));
      return tf.matMul(random([32, 40]), weights);
    };
    const progress = [];
    used = await tune(step, {onProgress: (...counts) => progress.push(counts)});
    expect(progress).toEqual([0, 1, 2, 3, 4, 5].map((done) => [done, 5]));
    expectValues(await weights.data(), before);
    expect(used).toEqual({
      version: 1,
      renderer,
      choices: [jasmine.objectContaining({work: 'MatMul 32x40 40x24 to 32x24'})],
    });
    expect(await schedulesOf(step)).toContain(used.choices[0].schedule);
    expect(useTuning(JSON.stringify(used))).toBeTrue();
    weights.dispose();
  });

  it('measures nothing once its time is up', async () => {
    const fn = jasmine.createSpy().and.callFake(product);
    expect((await tune(fn, {budgetMs: 0})).choices).toEqual([]);
    expect(fn).not.toHaveBeenCalled();
    await expectAsync(tune(fn, {budgetMs: -1})).toBeRejectedWithError(/budgetMs/);
    await expectAsync(tune(7)).toBeRejectedWithError(/expected a function/);
  });

  it('ignores that of another device or version, with a warning', async () => {
    const warn = spyOn(console, 'warn');
    const before = await schedulesOf(convolution);
    expect([useTuning(stored), useTuning({version: 2, renderer})]).toEqual([false, false]);
    expect(warn.calls.allArgs().join()).toMatch(/measured on the renderer of the test.*version 2/);
    expect(await schedulesOf(convolution)).toEqual(before);
  });

  it('refuses what is malformed, and names the cause', () => {
    expect(() => useTuning('{')).toThrowError(/not JSON/);
    expect(() => useTuning(' '.repeat(2 ** 23))).toThrowError(/more than/);
    for (const json of [null, undefined, 7, '[]', {version: '1'}]) {
      expect(() => useTuning(json)).toThrowError(/"version" and "renderer"/);
    }
    expect(() => useTuning({version: 1, renderer})).toThrowError(/"choices" must be an array/);
    expect(() => useTuning({version: 1, renderer, choices: [null]})).toThrowError(/choice 0/);
    const circular = {};
    circular.choices = circular;
    expect(() => useTuning(circular)).toThrowError(/cannot be written as JSON/);
  });

  it('holds choices to their limits', () => {
    const use = (choices) => () => useTuning({version: 1, renderer, choices});
    const choice = {work: 'w'.repeat(200), schedule: 'none'};
    expect(use(Array(10000).fill(choice))()).toBeTrue();
    expect(use(Array(10001).fill(choice))).toThrowError(/an array of at most 10000/);
    expect(use({0: choice})).toThrowError(/must be an array/);
    for (const work of ['', `${choice.work}w`, 'é', 'a\0', 7, ['w'], {work: 'w'}]) {
      expect(use([choice, {...choice, work}])).toThrowError(/choice 1 lacks/);
    }
  });

  it('passes over a byte-order mark and unknown fields, in any order and at any depth', async () => {
    tf.env().set('TEXEL_PROFILE', 'desktop');
    const deep = '['.repeat(1e6) + ']'.repeat(1e6);
    const note = {version: 2, work: 'é', schedule: '😀', choices: []};
    const choices = stored.choices.map((choice) => ({...choice, note}));
    const text = JSON.stringify({choices, renderer, version: 1, note, deep: 'DEEP'});
    expect(useTuning(`\ufeff${text.replace('"DEEP"', deep)}`)).toBeTrue();
    expect((await schedulesOf(product))[0]).toBe('direct 4x4 parts 2');
    expect(() => useTuning('['.repeat(2 ** 22))).toThrowError(/not JSON/);
    expect(() => useTuning(`"${'é'.repeat(1e6)}`)).toThrowError(/^useTuning: .{20,300}$/);
  });

  it('knows a renderer whose name is not ASCII', () => {
    const name = 'Radeon™ 显卡 😀';
    spyOn(tf.backend().context.gl, 'getParameter').and.returnValue(name);
    expect(useTuning({version: 1, renderer: name, choices: []})).toBeTrue();
    tf.backend().context.gl.getParameter.and.callThrough();
  });
});

describeOnGpu('passes that would only move values', () => {
  const kernelsOf = async (compute) => {
    await expectAsOnCpu(compute);
    return (await explain(compute)).passes.map(({kernels}) => kernels.join());
  };

  it('are spared where a resize or a pool is inlined into its reader', async () => {
    const next = (x) => tf.matMul(tf.reshape(x, [-1, 8]), random([8, 4]));
    expect(
      await kernelsOf(() => next(tf.image.resizeBilinear(random([1, 4, 4, 8]), [8, 8]))),
    ).toEqual(['ResizeBilinear,BatchMatMul']);
    expect(await kernelsOf(() => next(tf.maxPool(random([1, 8, 8, 8]), 2, 2, 'valid')))).toEqual([
      'MaxPool,BatchMatMul',
    ]);
  });
});

describeOn(
  'a pass that is inlined twice over',
  'texel',
  {TEXEL_PROFILE: 'apple', TEXEL_HOST_THRESHOLD: 0},
  () => {
    // With a branch for each lane that it picks, SwiftShader never finished compiling this.
    it('compiles, though it fetches each lane by itself', async () => {
      const compute = () => {
        const x = tf.neg(random([48, 1]));
        x.dataSync();
        const resized = tf.mul(tf.image.resizeBilinear(tf.reshape(x, [2, 4, 2, 3]), [8, 2]), 2);
        return tf.maxPool(tf.reshape(resized, [2, 1, 24, 2]), 2, 2, 'same');
      };
      expect((await explain(compute)).passes.at(-1).primitives).toContain('Resize');
      await expectAsOnCpu(compute);
    });
  },
);

describeOnGpu('the parts of one pass', () => {
  it('keep their names apart, however many loads they have', () =>
    expectAsOnCpu(() => {
      const [x, y, z] = [1, 2, 3].map((seed) => random([8, 8], {seed}));
      const long = (length) => Array.from({length}, () => tf.neg).reduce((v, op) => op(v), x);
      return [9, 10, 11].flatMap((length) => [tf.sub(long(length), y), tf.sub(x, z), tf.mul(x, y)]);
    }));
});

describeOnGpu('a long chain of elementwise ops', () => {
  it('is cut into programs of at most 128 ops', async () => {
    const ops = [tf.sin, tf.tanh, tf.erf, tf.cos, tf.sigmoid, tf.atan, (x) => tf.mul(x, 1.5)];
    const compute = () =>
      Array.from({length: 300}, (_, i) => ops[(i * i + (i >> 3)) % 7]).reduce(
        (x, op) => op(x),
        random([64, 64]),
      );
    const {passes} = await explain(compute);
    expect(Math.max(...passes.map(({primitives}) => primitives.length))).toBeLessThanOrEqual(128);
    await expectAsOnCpu(compute);
  });
});
