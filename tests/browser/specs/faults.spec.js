import * as tf from '@tensorflow/tfjs-core';
import {TexelBackend, capture, kernelConfigs, warmUp} from '../../../dist/index.js';
import {describeOnGpu} from '../harness/backends.js';
import {countsOf} from '../harness/meter.js';
import {expectValues, generator, random, tensorOf} from '../harness/values.js';

const LOSS = /context was lost/;
const lose = () => tf.backend().gpgpu.gl.getExtension('WEBGL_lose_context').loseContext();
const nextTask = () => new Promise((resolve) => setTimeout(resolve));

describeOnGpu('a lost context', () => {
  it('fails reads of what was computed, keeps what the host wrote, and is replaced', async () => {
    const weights = tensorOf([100, 100], (i) => i % 7);
    const computed = tf.neg(weights);
    const expected = await tf.sum(computed, 0).data();
    tf.backend().flush(computed);
    const listener = jasmine.createSpy();
    const stopListening = tf.backend().onContextLost(listener);
    lose();
    expect(() => computed.dataSync()).toThrowError(LOSS);
    await expectAsync(tf.abs(computed).data()).toBeRejectedWithError(LOSS);
    expectValues(await tf.sum(tf.neg(weights), 0).data(), expected);
    await nextTask();
    expect(listener.calls.count()).toBe(1);
    stopListening();
  });

  it('is noticed by a read before the browser tells of it, even within a kernel', () => {
    const x = tf.neg(tf.tensor1d([1, 1, 2]));
    const readPixels = spyOn(WebGL2RenderingContext.prototype, 'readPixels');
    expect(() => x.dataSync()).toThrowError(LOSS);
    expect(() => tf.unique(x)).toThrowError(LOSS);
    readPixels.and.callThrough();
    expectValues(tf.unique(x).values.dataSync(), [-1, -2]);
  });

  it('takes the weights too without TEXEL_KEEP_HOST_COPIES', async () => {
    tf.env().set('TEXEL_KEEP_HOST_COPIES', false);
    const weights = tensorOf([100, 100], () => 1);
    for (let i = 0; i < 2; i++) expectValues(await tf.sum(weights).data(), [10000]);
    lose();
    await expectAsync(tf.sum(weights).data()).toBeRejectedWithError(LOSS);
  });

  it('gives the right answer or names the loss, whenever it strikes', async () => {
    const weights = tensorOf([80, 80], (i) => (i % 5) - 2);
    const model = (x) => tf.sum(tf.abs(tf.matMul(tf.relu(tf.matMul(x, weights)), weights)), 1);
    const captured = capture(model);
    const input = () => tensorOf([3, 80], (i) => i % 3);
    const expected = await model(input()).data();
    const ways = [
      async () => model(input()).dataSync(),
      () => model(input()).data(),
      async () => captured(input()).data(),
      () => warmUp(() => model(input())).then(() => model(input()).data()),
    ];
    const prototype = WebGL2RenderingContext.prototype;
    const next = generator(7);
    let countdown = Infinity;
    for (const method of [
      'drawArrays',
      'readPixels',
      'linkProgram',
      'getSyncParameter',
      'getBufferSubData',
      'texSubImage3D',
      'flush',
    ]) {
      const original = prototype[method];
      spyOn(prototype, method).and.callFake(function (...args) {
        if (--countdown === 0) this.getExtension('WEBGL_lose_context')?.loseContext();
        return original.apply(this, args);
      });
    }
    let losses = 0;
    for (let round = 0; round < 24; round++) {
      // In the other rounds it strikes as a rule while the last round's context is replaced.
      countdown = Infinity;
      if (round % 3 > 0) await model(input()).data();
      countdown = 1 + Math.floor(next() * 12);
      await ways[round % ways.length]().then(
        (values) => expectValues(values, expected),
        (error) => {
          expect(error.message).toMatch(LOSS);
          losses++;
        },
      );
    }
    countdown = Infinity;
    expect(losses).toBeGreaterThan(8);
    expectValues(await captured(input()).data(), expected);
    captured.dispose();
  });

  it("of an app's own works again once the browser restores it", async () => {
    const gl = document.createElement('canvas').getContext('webgl2');
    const extension = gl.getExtension('WEBGL_lose_context');
    tf.registerBackend('restored', () => new TexelBackend(gl));
    for (const config of kernelConfigs) tf.registerKernel({...config, backendName: 'restored'});
    await tf.setBackend('restored');
    const x = tf.tensor1d([1, 2]);
    expectValues(await tf.neg(x).data(), [-1, -2]);
    const event = (name) => new Promise((resolve) => gl.canvas.addEventListener(name, resolve));
    extension.loseContext();
    await event('webglcontextlost');
    await expectAsync(tf.neg(x).data()).toBeRejectedWithError(LOSS);
    await nextTask();
    extension.restoreContext();
    await event('webglcontextrestored');
    expectValues(await tf.neg(x).data(), [-1, -2]);
  });
});

describeOnGpu('large work', () => {
  it('spreads a tensor over layers where one would be too small', async () => {
    tf.env().set('TEXEL_MAX_TEXTURE_SIZE', 32);
    const x = tensorOf([301, 70], (i) => i, 'int32');
    const y = tf.add(tf.transpose(x), tf.scalar(1, 'int32'));
    const expected = Array.from(
      {length: x.size},
      (_, i) => (i % 301) * 70 + Math.floor(i / 301) + 1,
    );
    expectValues(await y.data(), expected);
    expectValues(
      tf.neg(y).dataSync(),
      expected.map((value) => -value),
    );
  });

  it('refuses what the device cannot hold before it allocates', async () => {
    tf.env().set('TEXEL_MAX_TEXTURE_SIZE', 2);
    const y = tf.neg(random([1, 1000]));
    const {textures} = await countsOf(() =>
      expect(() => y.dataSync()).toThrowError(/1000 elements .* limit/),
    );
    expect(textures).toBe(0);
  });

  it('convolves a 1080p frame with a 13x13 filter, in several draws', async () => {
    const frame = tensorOf([1, 1080, 1920, 1], (i) => i % 1920);
    let values;
    const {draws} = await countsOf(
      async () => (values = await tf.conv2d(frame, tf.ones([13, 13, 1, 1]), 1, 'same').data()),
    );
    expectValues(
      [values[0], values[500 * 1920 + 1000], values.at(-1)],
      [7 * 21, 169 * 1000, 49 * 1916],
    );
    expect(draws).toBeGreaterThan(1);
  });

  it('brings one batch of a data set onto the heap, and not all of it', async () => {
    const data = tensorOf([40000, 500], (i) => Math.floor(i / 500));
    const heap = tf.memory().numBytesInWasmHeap;
    const sums = tf.matMul(tf.reverse(tf.slice(data, 30000, 2), 0), tf.ones([500, 1]));
    expectValues(await sums.data(), [30001 * 500, 30000 * 500]);
    expect(tf.memory().numBytesInWasmHeap).toBe(heap);
  });

  it('takes a picture that is wider than any texture', async () => {
    const canvas = new OffscreenCanvas(17000, 2);
    const painter = canvas.getContext('2d');
    painter.fillStyle = 'rgb(1 2 3)';
    painter.fillRect(0, 0, 16999, 2);
    expectValues(
      await tf.sum(tf.browser.fromPixels(canvas), [0, 1]).data(),
      [33998, 67996, 101994],
    );
  });

  it('empties the pool and tries again when the GPU is out of memory, and then says so', async () => {
    const prototype = WebGL2RenderingContext.prototype;
    const {texStorage3D} = prototype;
    let refusals = 1;
    // A negative size makes the allocation fail, as lack of memory would.
    spyOn(prototype, 'texStorage3D').and.callFake(
      function (target, levels, format, width, height, depth) {
        texStorage3D.call(
          this,
          target,
          levels,
          format,
          width * height > 1e6 && refusals-- > 0 ? -1 : width,
          height,
          depth,
        );
      },
    );
    const large = (rows) => tf.tidy(() => tf.add(tf.ones([rows, 4096]), tf.range(0, 4096)));
    expect(large(1100).dataSync().at(-1)).toBe(4096);
    refusals = 2;
    const refused = large(1200);
    expect(() => refused.dataSync()).toThrowError(/out of memory/);
    expect(tf.memory().numBytesInGPUFree).toBe(0);
    expect(refused.dataSync().at(-1)).toBe(4096);
  });
});

describeOnGpu('long runs', () => {
  const footprint = () => {
    const {numBytesInGPUAllocated, numBytesInWasmHeap, numPrograms} = tf.memory();
    return {
      numBytesInGPUAllocated,
      numBytesInWasmHeap,
      numPrograms,
      objectIds: tf.backend().context.objectIds,
      dataIds: tf.backend().numDataIds(),
    };
  };

  it('stay level over 10,000 frames', async () => {
    const weights = random([8, 8]);
    const frames = async (count) => {
      for (let i = 0; i < count; i++) {
        const y = tf.tidy(() => tf.relu(tf.matMul(random([2, 8]), weights)));
        if (i % 10 === 0) await y.data();
        else tf.backend().flush();
        y.dispose();
      }
      return footprint();
    };
    const early = await frames(100);
    expect(await frames(9900)).toEqual(early);
  });

  it('keep to TEXEL_POOL_BYTES, and to few programs, over 1,000 shapes', () => {
    tf.env().set('TEXEL_POOL_BYTES', 100000);
    const before = footprint();
    for (let i = 0; i < 1000; i++) {
      const [rows, depth] = [1 + (i % 40), 1 + Math.floor(i / 40) * 3];
      tf.tidy(() => void tf.sum(tf.matMul(random([rows, depth]), random([depth, 9]))).dataSync());
      if (tf.memory().numBytesInGPUFree > 100000) fail('the pool is too large');
    }
    expect(footprint().numPrograms - before.numPrograms).toBeLessThan(30);
    expect(footprint().objectIds - before.objectIds).toBeLessThan(600);
    expect(footprint().numBytesInWasmHeap - before.numBytesInWasmHeap).toBeLessThan(8e6);
  });

  it('stay bounded over 100,000 ops that nothing reads, and wait for the GPU', async () => {
    const one = tf.scalar(1);
    let total = tf.tensor1d([0, 1]);
    const before = footprint();
    const {draws, reads} = await countsOf(() => {
      for (let i = 0; i < 100000; i++) {
        const next = tf.add(total, one);
        total.dispose();
        total = next;
      }
    });
    expect(draws).toBeGreaterThan(400); // A draw takes up to 192 of the ops.
    expect(reads).toBeGreaterThan(5);
    expect(footprint().numBytesInWasmHeap - before.numBytesInWasmHeap).toBeLessThan(16e6);
    expectValues(await total.data(), [100000, 100001]);
  });

  it('wait for the GPU in a captured loop too', async () => {
    const x = random([4]);
    const chain = capture((y) => Array.from({length: 40}).reduce((z) => tf.neg(z), y));
    const {reads} = await countsOf(() => {
      for (let i = 0; i < 1000; i++) chain(x).dispose();
    });
    expect(reads).toBe(2);
    chain.dispose();
  });

  it('stay level over 1,000 optimiser steps with no read', async () => {
    const [x, weights] = [random([8, 16]), tf.variable(random([16, 4]))];
    const optimizer = tf.train.adam(0.01);
    const loss = () => tf.mean(tf.square(tf.sub(tf.tanh(tf.matMul(x, weights)), 0.5)));
    const steps = (count) => {
      for (let i = 0; i < count; i++) optimizer.minimize(loss, false, [weights]);
      return footprint();
    };
    const early = steps(1000);
    expect(steps(1000)).toEqual(early);
    expect((await loss().data())[0]).toBeLessThan(1e-4);
    weights.dispose();
    optimizer.dispose();
  });
});
