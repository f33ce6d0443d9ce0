import * as tf from '@tensorflow/tfjs-core';
import {explain} from '../../../dist/index.js';
import {describeOnGpu} from '../harness/backends.js';
import {countsOf} from '../harness/meter.js';
import {expectAsOnCpu, expectValues, generator, random, tensorOf} from '../harness/values.js';

/** Values as tfjs's converter and loader leave them. */
const onGrid = (levels, min, scale) => (shape) => {
  const next = generator(levels);
  return tensorOf(shape, () => Math.round(((next() + next()) / 2) * levels) * scale + min);
};
const halves = (shape) => {
  const next = generator(3);
  return tensorOf(
    shape,
    () => Math.round(next() * 4094 - 2047) * 2 ** -Math.ceil(11 + next() * 13),
  );
};
const EXACT = {relative: 0, absolute: 0};
const KINDS = {
  float16: [halves, 2],
  '8-bit': [onGrid(255, -101 * 0.0037, 0.0037), 1],
  '8-bit, with no zero': [onGrid(255, -0.4321, 0.0041), 1],
  '16-bit': [onGrid(65535, -30011 * 1.3e-5, 1.3e-5), 2],
  float32: [random, 4],
};
const USES = {
  matmul: [[64, 32], (w) => tf.matMul(random([9, 64]), w)],
  'transposed matmul': [[32, 64], (w) => tf.matMul(random([1, 64]), w, false, true)],
  convolution: [[2, 2, 16, 32], (w) => tf.conv2d(random([1, 4, 4, 16]), w, 1, 'same')],
  depthwise: [[4, 4, 128, 1], (w) => tf.depthwiseConv2d(random([1, 4, 4, 128]), w, 1, 'same')],
  embedding: [[64, 32], (w) => tf.gather(w, [3, 63, 0, 3])],
};

describeOnGpu('weights', () => {
  for (const [kind, [make, bytes]] of Object.entries(KINDS)) {
    it(`that came as ${kind} take ${bytes} bytes each, and lose nothing`, async () => {
      for (const [use, [shape, apply]] of Object.entries(USES)) {
        const weights = make(shape);
        const {passes} = await explain(() => apply(weights));
        const textures = passes[0].inputs.filter(
          ({shape: [rows, columns]}) => rows * columns === weights.size,
        );
        expect(Math.min(...textures.map((texture) => texture.bytes)))
          .withContext(use)
          // A grid is right to a few roundings, which will not do for picking elements.
          .toBe((use === 'embedding' && kind !== 'float16' ? 4 : bytes) * weights.size);
        expectValues(await tf.add(weights, 0).data(), make(shape).dataSync());
        expectValues(await weights.data(), make(shape).dataSync());
        await expectAsOnCpu(
          () => apply(make(shape)),
          use === 'embedding' ? EXACT : {relative: 1e-6, absolute: 2e-6},
        );
      }
    });
  }

  it('stay float32 if only the last is off the grid', async () => {
    const values = KINDS['8-bit'][0]([2048, 8]).dataSync().slice();
    for (const last of [0.001, NaN, Infinity, 3.7]) {
      values[values.length - 1] = last;
      const picked = await tf.gather(tf.tensor2d(values.slice(), [2048, 8]), [2047]).data();
      expectValues(picked, values.slice(-8));
    }
  });

  for (const fill of [0, 0.1, -1e9, NaN]) {
    it(`that are padded with ${fill} keep that value, in a table and in a product`, async () => {
      for (const [kind, [make]] of Object.entries(KINDS)) {
        const padded = () =>
          tf.pad(
            make([640, 32]),
            [
              [1, 0],
              [0, 0],
            ],
            fill,
          );
        const picked = await tf.gather(padded(), tf.zeros([1024], 'int32')).data();
        const product = await tf.matMul(tf.oneHot([0], 641).toFloat(), padded()).data();
        expectValues([picked[0], product[0]], Float32Array.of(fill, fill), {context: kind});
      }
    });
  }

  it('give gather their very bits, also beside a product that rounds them', async () => {
    tf.env().set('TEXEL_HALF', true);
    for (const make of [random, (shape) => tensorOf(shape, (i) => ((i * 37) % 256) / 255)]) {
      const table = make([5000, 8]);
      const product = tf.matMul(tf.relu(random([2, 5000])), table);
      const rows = tf.gather(table, tf.range(0, 5000, 1, 'int32'));
      await product.data();
      expectValues(await rows.data(), make([5000, 8]).dataSync());
    }
  });

  it('never give up their host copy for one that is rounded', async () => {
    tf.env().set('TEXEL_HALF', true);
    tf.env().set('TEXEL_KEEP_HOST_COPIES', false);
    for (const [kind, [make]] of Object.entries(KINDS)) {
      const weights = make([128, 128]);
      await tf.matMul(tf.relu(random([8, 128])), weights).data();
      expectValues(await weights.data(), make([128, 128]).dataSync(), {context: kind});
    }
  });

  it('on different grids share a program, as do halves and floats', async () => {
    const programsFor = async (make) =>
      (await countsOf(() => USES.matmul[1](make([64, 32])).data())).programs;
    await programsFor(KINDS['8-bit'][0]);
    await programsFor(random);
    expect([await programsFor(KINDS['8-bit, with no zero'][0]), await programsFor(halves)]).toEqual(
      [0, 0],
    );
  });
});

describeOnGpu('a batch norm after a convolution', () => {
  const parametersFor = (low) => [
    random([8]),
    random([8], {seed: 2, low}),
    random([8], {seed: 3}),
    random([8], {seed: 4}),
  ];
  const layer = (weights, parameters) =>
    tf.batchNorm(tf.conv2d(random([1, 5, 5, 3]), weights, 1, 'same'), ...parameters);

  it('takes one pass, and its parameters are uploaded once, as two', async () => {
    for (const make of [random, KINDS['8-bit'][0]]) {
      const [weights, parameters] = [make([3, 3, 3, 8]), parametersFor(0.1)];
      const {passes} = await explain(() => layer(weights, parameters));
      expect(passes.map(({inputs}) => inputs.length)).toEqual([4]);
      expect((await countsOf(() => layer(weights, parameters).data())).uploads).toBe(1);
      await expectAsOnCpu(() => layer(make([3, 3, 3, 8]), parametersFor(0.1)));
    }
  });

  it('follows a parameter that changes, and leaves the convolution its own value', () =>
    expectAsOnCpu(() => {
      const [weights, [mean, variance, offset, scale]] = [random([3, 3, 3, 8]), parametersFor(0.1)];
      const x = tf.conv2d(random([1, 5, 5, 3]), weights, 1, 'same');
      const first = tf.batchNorm(x, mean, variance, offset, scale);
      return [first, x, layer(weights, [mean, variance, scale, offset])];
    }));

  it('gives NaN for a negative variance', () =>
    expectAsOnCpu(() => layer(random([3, 3, 3, 8]), parametersFor(-1))));
});

describeOnGpu('batches of a data set on the host', () => {
  for (const [axis, sliceAt] of [
    ['rows', (data, i) => tf.slice(data, 4 * i, 256)],
    ['columns', (data, i) => tf.transpose(tf.slice(data, [0, i], [-1, 32]))],
  ]) {
    it(`take no more memory at each new offset, by ${axis}`, async () => {
      const data = tensorOf([4000, 500], (i) => Math.floor(i / 500) + (i % 500));
      const used = [];
      for (let i = 0; i < 60; i++) {
        const [first] = tf.tidy(() => {
          const batch = sliceAt(data, i);
          return tf.matMul(batch, tf.eye(batch.shape[1], 1)).dataSync();
        });
        expect(first).toBe(axis === 'rows' ? 4 * i : i);
        used.push(tf.memory().numBytesInGPU);
      }
      expect(used[59]).toBe(used[30]);
      expect(used[59] - used[0]).toBeLessThan(4 * data.size * 1.2);
    });
  }
});
