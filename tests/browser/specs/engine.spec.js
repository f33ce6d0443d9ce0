import * as tf from '@tensorflow/tfjs-core';
import * as tfl from '@tensorflow/tfjs-layers';
import {TexelBackend} from '../../../dist/index.js';
import {describeOn, describeOnBoth, describeOnGpu, useBackend} from '../harness/backends.js';
import {countsOf} from '../harness/meter.js';
import {expectAsOnCpu, expectValues, random, tensorOf} from '../harness/values.js';

describeOnGpu('deferred work', () => {
  const block = (x, filter) => tf.relu(tf.add(tf.add(tf.conv2d(x, filter, 1, 'same'), 0.5), x));

  it('draws a convolution and all that follows it once, or once for each without TEXEL_FUSE', async () => {
    const [x, filter] = [random([1, 8, 8, 4]), random([3, 3, 4, 4])];
    expect((await countsOf(() => block(x, filter).data())).draws).toBe(1);
    tf.env().set('TEXEL_FUSE', false);
    expect((await countsOf(() => block(x, filter).data())).draws).toBe(4);
  });

  it('links, allocates and uploads nothing but its input in a later frame, or at other sizes', async () => {
    const filter = random([3, 3, 4, 4]);
    const frame = (side) =>
      countsOf(() =>
        tf.tidy(() => block(block(random([1, side, side, 4]), filter), filter).dataSync()),
      );
    await frame(16);
    expect(await frame(16)).toEqual(
      jasmine.objectContaining({draws: 2, programs: 0, uploads: 1, textures: 0}),
    );
    expect((await frame(24)).programs).toBe(0);
  });

  it("draws all of Adam's update of a variable at once", async () => {
    const [weights, gradient] = [tf.variable(random([16, 8])), random([16, 8], {low: 1, high: 2})];
    const expected = weights.dataSync().map((weight) => weight - 0.03);
    const optimizer = tf.train.adam(0.01);
    // As by default, the optimiser's scalars stay on the host.
    tf.env().set('TEXEL_HOST_THRESHOLD', 2);
    const step = () => {
      optimizer.applyGradients([{name: weights.name, tensor: gradient}]);
      return weights.data();
    };
    await step();
    await step();
    expect((await countsOf(step)).draws).toBe(1);
    expectValues(await weights.data(), expected, {absolute: 1e-6});
    weights.dispose();
    optimizer.dispose();
  });

  it('draws nothing for a result that is disposed unread', async () => {
    tf.tidy(() => void tf.matMul(random([8, 8]), random([8, 8])));
    expect((await countsOf(() => tf.neg(random([8])).data())).draws).toBe(1);
  });

  it('computes a value that was fused away when it is asked for', async () => {
    const middle = tf.add(tf.tensor1d([1, 2]), 1);
    expectValues(await tf.square(middle).data(), [4, 9]);
    expectValues(await middle.data(), [2, 3]);
  });

  it('runs no convolution twice when a read comes between a forward and a backward pass', async () => {
    const [x, filter] = [random([1, 8, 8, 4]), random([3, 3, 4, 4])];
    const {passes} = await (
      await import('../../../dist/index.js')
    ).explain(() =>
      tf.grad((w) => {
        const loss = tf.sum(tf.square(tf.relu(tf.conv2d(x, w, 1, 'same'))));
        loss.dataSync();
        return loss;
      })(filter),
    );
    expect(passes.filter(({kernels}) => kernels.includes('Conv2D')).length).toBe(1);
  });

  it('reads without blocking, and several tensors behind one fence', async () => {
    const fences = spyOn(WebGL2RenderingContext.prototype, 'fenceSync').and.callThrough();
    const outputs = [1, 2, 3].map((factor) => tf.mul(tf.tensor1d([1, 2]), factor));
    const reads = outputs.map((output) => output.data());
    tf.dispose(outputs);
    expectValues(
      (await Promise.all(reads)).flatMap((values) => [...values]),
      [1, 2, 2, 4, 3, 6],
    );
    expect(fences.calls.count()).toBe(1);
  });

  it('reads each layer of a large tiled result into a buffer of its own, and each buffer once', async () => {
    const prototype = WebGL2RenderingContext.prototype;
    const [made, filled, read] = ['createBuffer', 'readPixels', 'getBufferSubData'].map(
      (name) => spyOn(prototype, name).and.callThrough().calls,
    );
    tf.env().set('TEXEL_PROFILE', 'software');
    await tf.matMul(random([1100, 8]), random([8, 1024])).data();
    expect(made.count()).toBeGreaterThan(1);
    expect([filled.count(), read.count()]).toEqual([made.count(), made.count()]);
  });

  it('discards the time of a GPU that says its timer was disturbed', async () => {
    const gl = new OffscreenCanvas(1, 1).getContext('webgl2');
    const timers = {TIME_ELAPSED_EXT: -1, GPU_DISJOINT_EXT: -2};
    let isDisjoint = false;
    const {getExtension, getParameter} = gl;
    Object.assign(gl, {
      getExtension: (name) => (/timer_query/.test(name) ? timers : getExtension.call(gl, name)),
      getParameter: (name) => (name === -2 ? isDisjoint : getParameter.call(gl, name)),
      getQuery: () => null,
      beginQuery() {},
      endQuery() {},
      getQueryParameter: (_, name) => (name === gl.QUERY_RESULT ? 3e6 : true),
    });
    const backend = new TexelBackend(gl);
    expect((await backend.time(() => {})).kernelMs).toBe(3);
    expect((await backend.time(() => (isDisjoint = true))).kernelMs.error).toMatch(/interrupted/);
    backend.dispose();
  });

  it('reports GPU bytes and time', async () => {
    const before = tf.memory().numBytesInGPU;
    const x = random([256, 256]);
    let y;
    const {kernelMs} = await tf.time(() => (y = tf.neg(x)));
    expect(kernelMs).toBeGreaterThan(0);
    expect(tf.memory().numBytesInGPU - before).toBeGreaterThanOrEqual(2 * 4 * x.size);
    tf.dispose([x, y]);
    expect(tf.memory().numBytesInGPU).toBe(before);
  });
});

describeOn('small tensors', 'texel', {}, () => {
  it('stay on the host', async () => {
    const counts = await countsOf(() =>
      expectValues(tf.add(tf.tensor1d([1, 2]), 1).dataSync(), [2, 3]),
    );
    expect(counts).toEqual(jasmine.objectContaining({draws: 0, reads: 0}));
  });
});

describeOnBoth('the backend', () => {
  it('copies an array before the kernel that uses it returns', async () => {
    for (const length of [4, 100000]) {
      const array = new Float32Array(length);
      const squares = [1, 2].map((value) => tf.square(tf.tensor(array.fill(value))));
      array.fill(9);
      expect([(await squares[0].data())[0], (await squares[1].data())[length - 1]]).toEqual([1, 4]);
    }
  });

  it('takes tensors from another backend, even ones that share data between dtypes', async () => {
    const name = tf.getBackend();
    await tf.setBackend('cpu');
    const integers = tf.tensor1d([1, 2, 3, 4], 'int32');
    const floats = tf.reshape(tf.cast(integers, 'float32'), [2, 2]);
    await tf.setBackend(name);
    expectValues(await tf.div(floats, 2).data(), [0.5, 1, 1.5, 2]);
    expectValues(await tf.add(integers, tf.scalar(1, 'int32')).data(), [2, 3, 4, 5]);
  });

  it('takes any byte but 0 of a bool tensor for 1', async () => {
    for (const length of [6, 6000]) {
      const bytes = Uint8Array.from({length}, (_, i) => [0, 255, 2][i % 3]);
      const mask = tf.engine().makeTensor(bytes, [length], 'bool');
      expectValues(await tf.sum(mask).data(), [(length * 2) / 3]);
      expectValues(await tf.mean(tf.cast(tf.reverse(mask), 'float32')).data(), [2 / 3], {
        relative: 1e-6,
      });
    }
  });

  it('moves elements at rank 8', () =>
    expectAsOnCpu(() => {
      const x = tf.reshape(tf.range(0, 576), [2, 3, 2, 2, 3, 2, 2, 2]);
      const paddings = x.shape.map((_, axis) => [axis % 2, axis % 3]);
      return [
        tf.transpose(x, [7, 0, 5, 2, 4, 3, 6, 1]),
        tf.reverse(x, [1, 4, 7]),
        tf.pad(x, paddings, -1),
        tf.tile(x, [1, 2, 1, 1, 2, 1, 1, 2]),
        tf.sum(x, [0, 2, 7]),
        tf.concat([x, x], 6),
      ];
    }));

  it('names the kernel and the cause of a bad call, and goes on working', async () => {
    const x = random([1, 4, 4, 3]);
    const conv = (inputs, attrs) => () =>
      tf.engine().runKernel('Conv2D', inputs, {strides: 1, pad: 'same', ...attrs});
    const filter = random([3, 3, 3, 8]);
    expect(conv({x, filter: random([3, 3, 4, 8])})).toThrowError(
      'Conv2D: input has 3 channels but filter [3,3,4,8] expects 4',
    );
    expect(conv({x})).toThrowError("Conv2D: the input 'filter' is missing");
    expect(conv({x: random([4]), filter})).toThrowError(/^Conv2D: x must have rank 4/);
    expect(conv({x, filter}, {strides: 0})).toThrowError(/^Conv2D: strides must be positive/);
    expect(conv({x, filter}, {strides: NaN})).toThrowError(
      /^Conv2D: strides must be a 32-bit integer/,
    );
    expect(conv({x, filter}, {pad: 'full'})).toThrowError(
      /^Conv2D: pad must be one of valid, same/,
    );
    expect(() => tf.tile(x, [1, 1e4, 1e4, 1])).toThrowError(
      /^Tile: .* 4800000000 elements, but the limit is 268435456/,
    );
    filter.dispose();
    expect(conv({x, filter})).toThrowError('Conv2D: an input tensor is disposed');
    expectValues(await tf.neg(tf.tensor1d([1, 2])).data(), [-1, -2]);
  });
});

describe('model.fit', () => {
  async function finalLoss(backend) {
    await useBackend(backend);
    const seeded = {kernelInitializer: tfl.initializers.glorotUniform({seed: 1})};
    const model = tfl.sequential({
      layers: [
        tfl.layers.conv2d({
          inputShape: [8, 8, 1],
          filters: 4,
          kernelSize: 3,
          activation: 'relu',
          ...seeded,
        }),
        tfl.layers.maxPooling2d({poolSize: 2}),
        tfl.layers.flatten(),
        tfl.layers.dense({units: 2, activation: 'softmax', ...seeded}),
      ],
    });
    model.compile({optimizer: tf.train.adam(0.02), loss: 'categoricalCrossentropy'});
    // Noisy stripes, across or down.
    const stripes = tensorOf([64, 8, 8, 1], (i) => ((i >> 6) % 2 ? i : i >> 3) % 2);
    const labels = tensorOf([64, 2], (i) => Number((i >> 1) % 2 === i % 2));
    const {history} = await model.fit(tf.add(stripes, random(stripes.shape)), labels, {
      epochs: 6,
      batchSize: 16,
      shuffle: false,
      verbose: 0,
    });
    expect(history.loss.at(-1)).toBeLessThan(history.loss[0] / 2);
    return history.loss.at(-1);
  }

  it("reaches the loss that stock's cpu does", async () => {
    const expected = await finalLoss('cpu');
    expectValues([await finalLoss('texel'), await finalLoss('texel-cpu')], [expected, expected], {
      relative: 1e-3,
    });
  });
});
