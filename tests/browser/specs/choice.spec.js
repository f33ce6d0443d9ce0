// Choosing a processor, and pausing for the page. tests/native/choice_test.cpp has the clock's rules.
import * as tf from '@tensorflow/tfjs-core';
import {capture, explain, onStatus, status, warmUp} from '../../../dist/index.js';
import {describeOn, setThresholds, tally} from '../harness/backends.js';
import {freshBackends, patch} from '../harness/contexts.js';
import {countsOf} from '../harness/meter.js';
import {expectAsOnCpu, expectValues, random} from '../harness/values.js';

const CLOSE = {relative: 1e-3, absolute: 1e-3};
const CHOOSING = {TEXEL_HOST_START: true, TEXEL_PREFER_GPU: false};
const nextTask = () => new Promise((resolve) => setTimeout(resolve));

function makeModel() {
  const [x, w] = [random([200, 300]), random([300, 300], {low: -0.1, high: 0.1})];
  return () => tf.tidy(() => tf.tanh(tf.matMul(tf.tanh(tf.matMul(x, w)), w)));
}

describeOn('left to choose', 'texel', CHOOSING, () => {
  const startFresh = freshBackends();

  /** Starts a backend whose every fence takes a minute of a made-up clock. */
  function startSlowGpu() {
    const now = performance.now.bind(performance);
    let offset = 0;
    spyOn(performance, 'now').and.callFake(() => now() + offset);
    const seen = new WeakSet();
    return startFresh((gl) =>
      patch(gl, 'getSyncParameter', (original, sync, name) => {
        if (seen.has(sync)) return original(sync, name);
        seen.add(sync);
        offset += 60_000;
        return gl.UNSIGNALED;
      }),
    );
  }

  it('finds a slow GPU out with no frame on it, and says so', async () => {
    await startSlowGpu();
    const places = [];
    const stop = onStatus(({place}) => places.push(place));
    const model = makeModel();
    const first = await model().data();
    for (let frames = 0; status().place === 'starting' && frames < 5000; frames++) {
      await model().data();
      await nextTask();
    }
    stop();
    const {draws} = await countsOf(async () => expectValues(await model().data(), first, CLOSE));
    expect([draws, status().jobs.gpu, tally().probes, places]).toEqual([0, 0, 2, ['cpu']]);
    expect(status().reason).toMatch(/timed as faster/);
  });

  it('leaves a slow GPU after a warm-up has led there', async () => {
    await startSlowGpu();
    const model = makeModel();
    await warmUp(model);
    for (let frame = 0; frame < 4; frame++) await model().data();
    expect(status()).toEqual(jasmine.objectContaining({place: 'cpu', jobs: {gpu: 2, cpu: 2}}));
  });

  it('builds no program on a software renderer, even for pictures and textures', async () => {
    tf.env().set('TEXEL_PROFILE', 'software');
    const canvas = new OffscreenCanvas(200, 100);
    canvas.getContext('2d').fillRect(0, 0, 50, 50);
    const {programs} = await countsOf(async () => {
      await startFresh();
      await expectAsOnCpu(() => makeModel()(), CLOSE);
      const picture = tf.sub(1, tf.div(tf.browser.fromPixels(canvas), 255));
      tf.browser.draw(picture, document.createElement('canvas'));
      picture.dataToGPU();
      await nextTask();
    });
    expect([programs, status().place]).toEqual([0, 'cpu']);
    expect(status().reason).toMatch(/software renderer/);
    expect((await explain(makeModel())).place).toBe('host');
  });

  it('treats indices out of range alike on both sides', async () => {
    tf.env().set('TEXEL_PROFILE', 'software');
    await startFresh();
    const table = random([300, 300]);
    const indices = tf.tensor1d([-1, 2, 300, 2 ** 30], 'int32');
    const results = () =>
      [
        tf.gather(table, indices),
        tf.gatherND(table, tf.reshape(indices, [2, 2])),
        tf.scatterND(tf.reshape(indices, [4, 1]), tf.slice(table, 0, 4), [300, 300]),
        tf.unsortedSegmentSum(tf.slice(table, 0, 4), indices, 5),
        tf.oneHot(indices, 300),
      ].map((result) => result.dataSync());
    const onHost = results();
    expect(status().jobs.gpu).toBe(0);
    tf.env().set('TEXEL_HOST_START', false);
    expect(results()).toEqual(onHost);
    expect(status().jobs.gpu).toBeGreaterThan(0);
  });

  it('counts a link on Direct3D at its cost', async () => {
    tf.env().set('TEXEL_PROFILE', '');
    const linkTimeOf = async (renderer) => {
      await startFresh((gl) => {
        const {UNMASKED_RENDERER_WEBGL: name} = gl.getExtension('WEBGL_debug_renderer_info');
        patch(gl, 'getParameter', (original, key) => (key === name ? renderer : original(key)));
      });
      tf.backend().flush();
      return JSON.parse(tf.backend().context.gpu.describe()).linkMicroseconds;
    };
    expect(await linkTimeOf('ANGLE (Intel, Iris Xe Direct3D11 vs_5_0 ps_5_0, D3D11)')).toBe(
      400_000,
    );
    expect(await linkTimeOf('ANGLE (Intel, Mesa Intel(R) Xe Graphics, OpenGL 4.6)')).toBe(80_000);
  });

  it('builds in a few turns in a hidden tab, whose timers are slow', async () => {
    const gl = await startFresh();
    spyOnProperty(document, 'hidden').and.returnValue(true);
    const fences = spyOn(gl, 'fenceSync').and.callThrough().calls;
    const ops = [
      tf.abs,
      tf.exp,
      tf.sin,
      tf.cos,
      tf.tan,
      tf.erf,
      tf.floor,
      tf.ceil,
      tf.sign,
      tf.tanh,
    ];
    const {programs} = await countsOf(() =>
      warmUp(() => ops.map((op, i) => op(random([100, 100 + i])))),
    );
    expect(programs).toBeGreaterThan(ops.length);
    expect(fences.count()).toBeLessThan(ops.length);
  });
});

for (const backend of ['texel', 'texel-cpu']) {
  describeOn(`an awaited read on ${backend}`, backend, {TEXEL_HOST_START: true}, () => {
    const startFresh = freshBackends();
    let model, expected;

    beforeEach(async () => {
      model = makeModel();
      expected = model().dataSync();
      // Else other threads may do nearly all, and the page's has few turns to give.
      tf.env().set('TEXEL_THREADS', 1);
      if (backend === 'texel') await startFresh();
      // Each look at this clock finds that the slice is over.
      let now = performance.now();
      spyOn(performance, 'now').and.callFake(() => (now += 11));
    });

    async function turnsOf(promise) {
      let [turns, isDone] = [0, false];
      const {port1, port2} = new MessageChannel();
      port1.onmessage = () => isDone || (turns++, port2.postMessage(0));
      port2.postMessage(0);
      expectValues(await promise, expected, CLOSE);
      isDone = true;
      return turns;
    }

    it('gives the page turns on the way, also after a replay', async () => {
      expect(await turnsOf(model().data())).toBeGreaterThan(4);
      const captured = capture((zero) => tf.add(model(), zero));
      const [x, w] = [random([200, 300]), random([300, 300])];
      const heavy = capture((input) =>
        tf.add(tf.mul(tf.matMul(input, w), 0), captured(tf.scalar(0))),
      );
      heavy(x).dataSync();
      expect(await turnsOf(heavy(x).data())).toBeGreaterThan(2);
      for (const each of [captured, heavy]) each.dispose();
    });

    for (const [title, meddle] of Object.entries({
      'a disposal': (y) => y.dispose(),
      'a dataSync': (y) => expectValues(y.dataSync(), expected, CLOSE),
      'a second read': (y) => tf.neg(y).data(),
      'a lost context': () =>
        tf.backend().context?.gl.getExtension('WEBGL_lose_context').loseContext(),
    })) {
      it(`outlasts ${title} in between`, async () => {
        const y = model();
        const reading = y.data();
        await Promise.all([meddle(y), turnsOf(reading)]);
      });
    }
  });
}

describeOn('the first frames', 'texel', {TEXEL_HOST_START: true}, () => {
  const startFresh = freshBackends();

  it('fill a texture and a canvas without waiting for a program', async () => {
    const gl = await startFresh();
    setThresholds({});
    const asked = spyOn(gl, 'getProgramParameter').and.callThrough().calls;
    const y = tf.abs(makeModel()());
    const {texture, texShape} = y.dataToGPU();
    tf.browser.draw(tf.abs(makeModel()()), document.createElement('canvas'));
    expect(asked.count()).toBe(0);
    const [height, width] = texShape;
    const back = tf.tensor({texture, height, width, channels: 'RGBA'}, y.shape);
    expectValues(back.dataSync(), y.dataSync());
  });
});

describeOn('explain', 'texel', {}, () => {
  it('lists the kernels on the host and the reads that cut the work', async () => {
    const x = random([64, 64]);
    const {passes, hostKernels, cuts} = await explain(async () => {
      const scale = tf.add(tf.scalar(1), 2);
      const largest = tf.max(tf.mul(x, scale)).dataSync()[0];
      const {values} = tf.unique(tf.reshape(tf.round(x), [-1]));
      await tf.exp(x).data();
      return [tf.div(x, largest), values];
    });
    expect(hostKernels).toEqual([
      {kernel: 'Add', reason: 'its inputs are small, and on the host'},
      {kernel: 'Unique', reason: 'it is a host kernel'},
    ]);
    expect(cuts.map(({reason}) => reason)).toEqual([
      'dataSync() reads a value',
      'Unique reads its inputs',
      'data() reads a value',
    ]);
    expect(cuts.at(-1).afterPasses).toBe(passes.length - 1);
  });
});
