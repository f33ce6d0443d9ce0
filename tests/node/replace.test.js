/* global tf */
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {REPLACE, TEXEL, runPage, tfjs} from './pages.js';

const [CORE, CPU, STOCK] = ['core', 'backend-cpu', 'backend-webgl'].map(tfjs);

/** Stock's shaders lose the last bit of this sum. */
function probe() {
  const sum = tf.add(tf.fill([4096], 16777216, 'int32'), tf.ones([4096], 'int32')).dataSync()[0];
  return {name: tf.getBackend(), isTexel: tf.backend() instanceof tf.texel.TexelBackend, sum};
}

for (const [order, scripts] of Object.entries({
  'was loaded before': [CORE, STOCK, TEXEL, REPLACE],
  'is running already': [CORE, STOCK, {content: 'tf.scalar(1)'}, TEXEL, REPLACE],
  'is loaded afterwards': [CORE, TEXEL, REPLACE, {content: 'tf.scalar(1)'}, STOCK],
  'is never loaded': [CORE, TEXEL, REPLACE],
})) {
  test(`Texel is 'webgl' when stock ${order}`, async () => {
    const {result, warnings} = await runPage(scripts, probe);
    assert.deepEqual(result, {name: 'webgl', isTexel: true, sum: 16777217});
    assert.deepEqual(warnings, []);
  });
}

for (const [order, scripts] of Object.entries({
  before: [CORE, STOCK, TEXEL, REPLACE],
  afterwards: [CORE, TEXEL, REPLACE, STOCK],
})) {
  test(`with stock loaded ${order}, its setWebGLContext and the app's kernels count`, async () => {
    const {result} = await runPage(scripts, () => {
      const gl = document.createElement('canvas').getContext('webgl2');
      tf.setWebGLContext(2, gl);
      const kernelFunc = ({inputs, backend}) => {
        const sum = backend.makeTensorInfo([], 'float32', Float32Array.of(41));
        const value = backend.bufferSync(sum).get() + backend.bufferSync(inputs.x).get();
        backend.disposeIntermediateTensorInfo(sum);
        return backend.makeTensorInfo([], 'float32', Float32Array.of(value));
      };
      tf.registerKernel({kernelName: 'Neg', backendName: 'webgl', kernelFunc});
      const own = tf.neg(1).arraySync();
      tf.unregisterKernel('Neg', 'webgl');
      return [own, tf.neg(1).arraySync(), gl.isTexture(tf.ones([64]).dataToGPU().texture)];
    });
    assert.deepEqual(result, [42, -1, true]);
  });
}

test('a context that stock made for itself is not shared', async () => {
  const {result} = await runPage(
    [CORE, STOCK, {content: 'stock = tf.backend()'}, TEXEL, REPLACE],
    () => globalThis.stock.gpgpu.gl.isTexture(tf.ones([64]).dataToGPU().texture),
  );
  assert.equal(result, false);
});

test("tensors made on stock carry over, and a visit to 'cpu' keeps the backend", async () => {
  const {result} = await runPage(
    [CORE, CPU, STOCK, {content: 'early = tf.neg(tf.range(0, 4096))'}, TEXEL, REPLACE],
    async () => {
      const first = tf.backend();
      await tf.setBackend('cpu');
      await tf.setBackend('webgl');
      return [tf.backend() === first, tf.min(globalThis.early).dataSync()[0]];
    },
  );
  assert.deepEqual(result, [true, -4095]);
});

test("each of stock's flags can be read and set without stock", async () => {
  const flagsOf = async (scripts) =>
    (await runPage(scripts, () => Object.keys(tf.env().flagRegistry))).result;
  const ofCore = await flagsOf([CORE]);
  const names = (await flagsOf([CORE, STOCK])).filter((name) => !ofCore.includes(name));
  assert.equal(names.length, 39);
  const {result} = await runPage(
    [CORE, TEXEL, REPLACE],
    (flags) =>
      flags.map((name) => (tf.env().set(name, tf.env().get(name)), typeof tf.env().get(name))),
    names,
  );
  assert.deepEqual(new Set(result), new Set(['boolean', 'number']));
});

test("stock's flags for halves, CPU forwarding, the pool and sizes take effect", async () => {
  const {result} = await runPage([CORE, TEXEL, REPLACE], async () => {
    const passes = async (length) =>
      (await tf.texel.explain(() => tf.neg(tf.range(0, length)))).passes;
    const counts = [(await passes(4)).length];
    tf.env().set('WEBGL_CPU_FORWARD', false);
    counts.push((await passes(4)).length);
    tf.env().setFlags({
      ...tf.env().getFlags(),
      WEBGL_FORCE_F16_TEXTURES: true,
      WEBGL_DELETE_TEXTURE_THRESHOLD: 0,
    });
    const [x, weights] = [tf.randomNormal([8, 64]), tf.randomNormal([64, 64])];
    const [{inputs}] = (await tf.texel.explain(() => tf.matMul(tf.relu(x), weights))).passes.slice(
      -1,
    );
    tf.env().set('WEBGL_MAX_TEXTURE_SIZE', 2);
    return [
      counts,
      inputs[1].format,
      tf.memory().numBytesInGPUFree,
      await passes(1000).catch(({message}) => /limit/.test(message)),
    ];
  });
  assert.deepEqual(result, [[0, 1], 'float16', 0, true]);
});

test('without WebGL2, texel declines and tfjs falls to texel-cpu', async () => {
  const {result} = await runPage(
    [CORE, CPU, TEXEL],
    () => [tf.add(1, 2).dataSync()[0], tf.getBackend(), tf.texel.replaceWebGL()],
    undefined,
    ['--disable-webgl2'],
  );
  assert.deepEqual(result, [3, 'texel-cpu', false]);
});

const WITHOUT_WEBGL2 = [
  {content: 'delete globalThis.WebGL2RenderingContext'},
  CORE,
  TEXEL,
  {content: 'tf.texel.replaceWebGL({isLazy: true})'},
];

test("in a browser that lacks WebGL2, setBackend('webgl') gives false", async () => {
  const {result} = await runPage(WITHOUT_WEBGL2, async () => {
    const isSet = await tf.setBackend('webgl');
    await tf.ready();
    return [isSet, tf.getBackend()];
  });
  assert.deepEqual(result, [false, 'texel-cpu']);
});

test('in a browser that lacks WebGL2, stock still gets its name if it is loaded later', async () => {
  const {result, warnings} = await runPage([...WITHOUT_WEBGL2, STOCK], () => [
    tf.backend() instanceof tf.MathBackendWebGL,
    tf.getBackend(),
  ]);
  assert.deepEqual([result, warnings], [[true, 'webgl'], []]);
});
