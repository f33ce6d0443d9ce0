// Slips of an app's that are harmless, or whose error names the cause.
/* global tf, copies */
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {installApp} from './installed.js';
import {inPage, runPage, tfjs} from './pages.js';

const app = installApp('slips', {}, ['@tensorflow']);
const [CORE, TEXEL] = [tfjs('core'), app.script];

const bundled = async (name) => ({path: app.at(await app.bundle(name), 'main.js'), type: 'module'});

/** Uses the second copy of Texel on the backend that the first has started. */
async function useSecondCopy() {
  const [first, {tf, texel}] = copies;
  const x = tf.randomNormal([64, 64]);
  let programs;
  await texel.warmUp(() => tf.matMul(x, x), {onProgress: (_, total) => (programs = total)});
  return {
    differing: Object.keys(texel).filter(
      (name) => typeof texel[name] === 'function' && texel[name] !== first.texel[name],
    ),
    isKnown: texel.texelBackend() === tf.backend() && tf.backend() instanceof texel.TexelBackend,
    programs,
    early: globalThis.early.arraySync(),
    pixels: tf.browser.fromPixels(new OffscreenCanvas(2, 2).getContext('2d').canvas).shape,
  };
}

const AS_ONE = {differing: [], isKnown: true, programs: 1, early: -1, pixels: [2, 2, 3]};
const START = {content: 'early = copies[0].tf.neg(1)'};

test('the script may be loaded twice', async () => {
  const load = [TEXEL, {content: '(globalThis.copies ??= []).push({tf, texel: tf.texel})'}];
  const page = await runPage([CORE, ...load, START, ...load], useSecondCopy);
  assert.deepEqual(page, {result: AS_ONE, warnings: []});
});

test('a bundle with tfjs and Texel may be loaded twice', async () => {
  const load = {path: app.at(await app.bundle('twice', {format: 'iife'}), 'main.js')};
  const {result, warnings} = await runPage([load, START, load], useSecondCopy);
  assert.deepEqual(result, AS_ONE);
  assert.doesNotMatch(warnings.join(), /texel|webgl/i);
});

test('the streaming entry too gives way to an earlier copy, and says so', async () => {
  const {result, warnings} = await runPage(
    [CORE, TEXEL, await bundled('twice_streaming')],
    async () => {
      while (!globalThis.copies) await new Promise((resolve) => setTimeout(resolve));
      const [{texel}] = copies;
      return Object.keys(texel).filter((name) => texel[name] !== tf.texel[name]);
    },
  );
  assert.deepEqual(result, ['setWasmUrl']);
  assert.match(
    warnings.join(),
    /texel [\d.]+ was loaded first, and is used in place of .*streaming/,
  );
});

test("a script tag before tfjs's says so, and does no harm to one after it", () =>
  inPage(async (page) => {
    const failure = page.waitForEvent('pageerror');
    await page.addScriptTag(TEXEL);
    assert.match((await failure).message, /no global tf. Put Texel's script tag after/);
    await page.addScriptTag({url: CORE});
    await page.addScriptTag(TEXEL);
    assert.equal(await page.evaluate('tf.neg(1).arraySync() + tf.getBackend()'), '-1texel');
  }));

test("the error for a kernel under the name 'webgl' gives the cure, which works", async () => {
  const {result} = await runPage([CORE, TEXEL], () => {
    tf.registerKernel({kernelName: 'Mine', backendName: 'webgl', kernelFunc: () => tf.scalar(7)});
    const outcomeOf = (name) => {
      try {
        return tf.engine().runKernel(name, {}).arraySync();
      } catch ({message}) {
        return message;
      }
    };
    const before = ['Mine', 'Nobodys'].map(outcomeOf);
    tf.texel.replaceWebGL();
    return [...before, outcomeOf('Mine')];
  });
  assert.match(result[0], /^Kernel 'Mine' not registered .* import 'tfjs-backend-texel\/webgl'/);
  assert.deepEqual(result.slice(1), ["Kernel 'Nobodys' not registered for backend 'texel'", 7]);
});

/** Calls on `texel`, on `backend` or on `gpgpu`, and how their errors go on after the name. */
const WRONG_CALLS = {
  'texel.capture(x)': 'expected a function, not a tensor',
  'texel.captureModels(tf.tidy)': /^expected tfjs's classes, .* not a function/,
  'texel.onStatus()': 'expected a function, not undefined',
  'texel.warmUp(Promise.resolve())': 'expected a function, not an instance of Promise',
  'texel.warmUp(fn, fn)': 'expected options such as {onProgress}, not a function',
  'texel.warmUp(fn, null)': 'expected options such as {onProgress}, not null',
  'texel.warmUp(fn, {onProgress: 1})': 'expected onProgress to be a function, not 1',
  'texel.explain()': 'expected a function, not undefined',
  'texel.tune("fn")': 'expected a function, not the string "fn"',
  'texel.tune(fn, 5000)': 'expected options such as {budgetMs, onProgress}, not 5000',
  'texel.tune(fn, {budgetMs: NaN})': 'expected budgetMs to be at least 0, not NaN',
  'texel.useTuning(7)': /"version" and "renderer"/,
  'texel.selfCheck(fn)': 'expected options such as {onProgress}, not a function',
  'texel.replaceWebGL(true)': 'expected options such as {isLazy}, not true',
  'texel.setWebGLContext(gl2d)': /^expected version 1 or 2, not an instance of Offscreen/,
  'texel.setWebGLContext(2, null)': 'expected a canvas or a WebGL2 context, not null',
  'new texel.TexelBackend("webgl")': /^expected a canvas or a WebGL2 context, not the string/,
  'new texel.GPGPUContext(gl2d)': /^expected a canvas or a WebGL2 context, not an instance/,
  'streaming.setWasmUrl({})': 'expected a URL, not an instance of Object',
  'backend.flush([x])': 'expected a tensor or nothing, not an instance of Array',
  'backend.onContextLost()': 'expected a function, not undefined',
  'backend.compileAndRun("void main() {}", [x])': /^expected a program with variableNames/,
  'backend.compileAndRun(program, x)': 'expected an array of tensors, not a tensor',
  'backend.runWebGLProgram(program, [1])': 'expected each input to be a tensor, not 1',
  'backend.runWebGLProgram(program, [tf.tensor("a")])': /^expected inputs of float32, .*"string"/,
  'backend.runWebGLProgram(program, [x], "float")': /^expected one of float32, int32, bool/,
  'backend.runWebGLProgram(program, [x], "int32", 1)': /^expected an array with the values/,
  'backend.getTexture(x)': 'expected the dataId of a live tensor, not a tensor',
  'backend.makeTensorInfo(3, "int32")': 'expected a shape, not 3',
  'backend.makeTensorInfo([3])': 'expected a dtype, not undefined',
  'backend.makeOutput([3], "int32", new Int32Array(2))': 'expected 3 values, not 2',
  'backend.bufferSync()': 'expected a tensor, not undefined',
  'backend.disposeIntermediateTensorInfo(x.dataId)': /^expected a tensor, not an instance/,
  'backend.gpgpu.uploadPixelDataToTexture(null, gl2d.canvas)': /^expected the getTexture of/,
};

test('a wrong argument gets an error with the name of the function, and what it expected', async () => {
  const {result} = await runPage(
    [CORE, TEXEL, await bundled('twice_streaming')],
    async (calls) => {
      while (!globalThis.copies) await new Promise((resolve) => setTimeout(resolve));
      const scope = {
        texel: tf.texel,
        streaming: copies[0].texel,
        backend: tf.backend(),
        x: tf.ones([4096]),
        fn: () => {},
        gl2d: new OffscreenCanvas(1, 1).getContext('2d'),
        program: {variableNames: ['X'], outputShape: [1], userCode: 'void main() {}'},
      };
      const messages = [];
      for (const call of calls) {
        const run = async () =>
          Function(Object.keys(scope), `return ${call}`)(...Object.values(scope));
        messages.push(
          await run().then(
            () => 'no error',
            ({message}) => message,
          ),
        );
      }
      return {messages, sum: (await tf.sum(scope.x).data())[0]};
    },
    Object.keys(WRONG_CALLS),
  );
  Object.entries(WRONG_CALLS).forEach(([call, expected], i) => {
    const [, name, rest] = /^(\w+): (.*)/.exec(result.messages[i]) ?? [];
    assert.equal(name, /(\w+)\(/.exec(call)[1], `${call} gives: ${result.messages[i]}`);
    assert[expected instanceof RegExp ? 'match' : 'equal'](rest, expected);
  });
  assert.equal(result.sum, 4096);
});
