// Who has the GPU when Texel cannot use it.
/* global tf */
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {FAULTY_DRIVER, PREFER_GPU, REPLACE, TEXEL, runPage, tfjs} from './pages.js';

const [CORE, STOCK] = ['core', 'backend-webgl'].map(tfjs);

const WITH_STOCK = [FAULTY_DRIVER, CORE, STOCK, TEXEL, PREFER_GPU, REPLACE];
const HANDED_OVER = /^Texel leaves the GPU to stock, because .*refused a shader/s;
const texelsOf = (warnings) => warnings.filter((text) => text.startsWith('Texel'));

test("stock takes over from a failed self-test, with the app's tensors intact", async () => {
  const {result, warnings} = await runPage(WITH_STOCK, async () => {
    const x = tf.ones([300, 300]);
    const [product, unread] = [tf.matMul(x, x), tf.neg(x)];
    const weight = tf.variable(tf.tensor1d([1, 2]));
    const complex = tf.mul(tf.complex([1, 2], [3, 4]), tf.complex([2], [0]));
    const words = tf.tensor1d(['a', 'b']);
    const factor = tf.scalar(3);
    const triple = tf.texel.capture((y) => tf.mul(y, factor));
    const double = tf.texel.capture(() => weight.assign(tf.mul(weight, 2)));
    triple(weight);
    double();
    factor.dispose();
    const heavy = tf.sum(tf.add(tf.range(0, 4096), tf.ones([2048, 1])), 0);
    const pending = heavy.data();
    const isOnStock = () => tf.backend() instanceof tf.MathBackendWebGL;
    const wasOnStock = isOnStock();
    const waited = (await pending)[4095];
    double();
    const count = tf.memory().numTensors;
    const values = tf.tidy(() => [
      tf.add(product, heavy.dataSync()[1]).dataSync()[0],
      triple(weight).arraySync(),
      tf.imag(complex).arraySync(),
      [...complex.dataSync()],
      tf.tile(words, [2]).arraySync().join(''),
      tf.backend().gpgpu.gl.isTexture(unread.dataToGPU().texture),
    ]);
    return [wasOnStock, isOnStock(), waited, values, tf.memory().numTensors - count];
  });
  const values = [300 + 4096, [12, 24], [6, 8], [2, 6, 4, 8], 'abab', true];
  assert.deepEqual(result, [false, true, 2048 * 4096, values, 0]);
  assert.equal(texelsOf(warnings).length, 1);
  assert.match(texelsOf(warnings)[0], HANDED_OVER);
});

for (const [call, work] of Object.entries({
  dataToGPU: 'tf.neg(tf.ones([64])).dataToGPU().tensorRef.dataSync()[0]',
  'a custom shader': `tf.engine().makeTensorFromTensorInfo(tf.backend().compileAndRun(
    {variableNames: ['X'], outputShape: [], userCode: 'void main() { setOutput(-getX()); }'},
    [tf.scalar(1)])).arraySync()`,
  warmUp: 'tf.texel.warmUp(() => tf.neg(tf.ones([4096]))).then(() => tf.neg(1).arraySync())',
})) {
  test(`stock takes over when it is ${call} that meets the failure`, async () => {
    const {result} = await runPage(
      WITH_STOCK,
      `(async () => [await ${work}, tf.backend() instanceof tf.MathBackendWebGL])()`,
    );
    assert.deepEqual(result, [-1, true]);
  });
}

test('without stock, a failed self-test leaves the work to the host', async () => {
  const {result, warnings} = await runPage([FAULTY_DRIVER, CORE, TEXEL, REPLACE], async () => {
    await tf.time(() => tf.ones([4]));
    return [tf.backend() instanceof tf.texel.TexelBackend, tf.sum(tf.ones([4096])).arraySync()];
  });
  assert.deepEqual(result, [true, 4096]);
  assert.match(texelsOf(warnings).join(), /^Texel computes on the CPU, because .*refused/s);
});

test('after three losses the host has the work, and neither stock nor a new context', async () => {
  const {result, warnings} = await runPage([CORE, STOCK, TEXEL, REPLACE], async () => {
    const contexts = new Set();
    const sums = [];
    for (let i = 0; i < 5; i++) {
      sums.push((await tf.sum(tf.ones([4096])).data())[0]);
      const {gl} = tf.backend().gpgpu;
      contexts.add(gl);
      gl.getExtension('WEBGL_lose_context')?.loseContext();
    }
    return [contexts.size, tf.backend() instanceof tf.texel.TexelBackend, sums];
  });
  assert.deepEqual(result, [3, true, Array(5).fill(4096)]);
  assert.equal(texelsOf(warnings).length, 1);
  assert.match(texelsOf(warnings)[0], /on the CPU, because .*lost 3 times/);
});
