// When, and how, the WebAssembly module is compiled.
/* global tf, compiles */
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {REPLACE, TEXEL, runPage, tfjs} from './pages.js';

const [CORE, STOCK] = ['core', 'backend-webgl'].map(tfjs);

/**
 * Lists each compilation in `compiles`, but for that of the host's tiny module for relaxed SIMD.
 * With a `limit`, refuses as Chromium before 115 does.
 */
const watchCompiler = (limit = Infinity) => ({
  content: `
    compiles = [];
    WebAssembly.Module = new Proxy(WebAssembly.Module, {
      construct(Module, [bytes]) {
        if (bytes.length > ${limit}) throw new RangeError('disallowed on the main thread');
        if (bytes.length > 4096) compiles.push('at once');
        return new Module(bytes);
      },
    });
    const {instantiate} = WebAssembly;
    WebAssembly.instantiate = (...args) => (compiles.push('later'), instantiate(...args));`,
});

test('nothing is compiled until a backend starts, and an op needs no await', async () => {
  const lazily = {content: 'tf.texel.replaceWebGL({isLazy: true})'};
  const {result} = await runPage([CORE, watchCompiler(), TEXEL, lazily], () => [
    [...compiles],
    tf.getKernelsForBackend('texel-cpu').length > 170,
    tf.add(1, 2).dataSync()[0],
    tf.backend() instanceof tf.texel.TexelBackend,
    compiles,
  ]);
  assert.deepEqual(result, [[], true, 3, true, ['at once']]);
});

for (const [name, scripts, start] of [
  ['texel', [], 'tf.ready()'],
  ['texel-cpu', [], "tf.setBackend('texel-cpu')"],
  ['webgl', [REPLACE, STOCK], 'tf.ready()'],
]) {
  test(`${name} starts where the main thread may compile only small modules`, async () => {
    const {result, warnings} = await runPage(
      [CORE, watchCompiler(4096), TEXEL, ...scripts],
      `${start}.then(async () => [
        tf.getBackend(),
        (await tf.add(tf.fill([4096], 16777216, 'int32'), tf.ones([4096], 'int32')).data())[0],
        compiles,
      ])`,
    );
    assert.deepEqual(result, [name, 16777217, ['later']]);
    assert.deepEqual(warnings, []);
  });
}

test('stock goes on if the compilation in the background fails', async () => {
  const broken = {content: "WebAssembly.instantiate = () => Promise.reject(Error('no memory'))"};
  const {result, warnings} = await runPage(
    [CORE, watchCompiler(4096), broken, TEXEL, REPLACE, STOCK],
    async () => {
      await tf.ready();
      return [tf.getBackend(), tf.backend() instanceof tf.MathBackendWebGL];
    },
  );
  assert.deepEqual(result, ['webgl', true]);
  assert.match(warnings.join(), /cannot compile its WebAssembly.*no memory/);
});
