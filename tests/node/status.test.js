// What a dashboard learns from status() and onStatus().
/* global tf, heard */
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {installApp} from './installed.js';
import {FAULTY_DRIVER, PREFER_GPU, REPLACE, runPage, tfjs} from './pages.js';

const app = installApp('status', {}, ['@tensorflow']);
const [CORE, CPU, STOCK] = ['core', 'backend-cpu', 'backend-webgl'].map(tfjs);
const TEXEL = app.script;

/** `runUntil(place)` runs frames until the listener has heard of that place, and then one more. */
const DASHBOARD = {
  content: `
    heard = [];
    stopListening = tf.texel.onStatus((status) => heard.push(status));
    runUntil = async (place) => {
      const x = tf.ones([256, 256]);
      for (let frame = 0, isThere = false; frame < 2000 && !isThere; frame++) {
        isThere = heard.at(-1)?.place === place;
        const y = tf.matMul(x, x);
        if ((await y.data())[0] !== 256) throw new Error('a wrong product');
        y.dispose();
        await new Promise((resolve) => setTimeout(resolve, 10));
      }
      return {last: heard.at(-1), now: tf.texel.status()};
    };`,
};

/** What the listener heard last, which `status()` has to agree with. */
async function settle(scripts, place) {
  const page = [...scripts, DASHBOARD];
  const {last, now} = (await runPage(page, `runUntil('${place}')`)).result;
  assert.deepEqual([last.place, last.reason], [place, now.reason]);
  assert.equal(now.place, place);
  return now;
}

const NOT_STARTED = {
  place: 'starting',
  reason: 'no backend has started yet',
  renderer: null,
  backend: null,
  jobs: {gpu: 0, cpu: 0},
};

test('before a backend starts, status says so and starts none', async () => {
  const {result} = await runPage([CORE, TEXEL, DASHBOARD], () => [
    JSON.stringify(tf.texel.status()),
    Object.keys(tf.engine().registry),
    heard,
  ]);
  assert.deepEqual([JSON.parse(result[0]), result[1], result[2]], [NOT_STARTED, [], []]);
});

test('it follows the work from the CPU to the GPU, and counts the jobs of each', async () => {
  const {backend, renderer, jobs} = await settle([CORE, TEXEL, PREFER_GPU], 'gpu');
  assert.equal(backend, 'texel');
  assert.match(renderer, /SwiftShader/);
  assert.ok(jobs.cpu > 0 && jobs.gpu > 0, JSON.stringify(jobs));
});

test('on a software renderer, it says why the work stays on the CPU', async () => {
  const {reason, jobs} = await settle([CORE, TEXEL], 'cpu');
  assert.match(reason, /software renderer/);
  assert.equal(jobs.gpu, 0);
});

test('after a failed self-test, it gives the CPU and the fault', async () => {
  const {backend, reason, jobs} = await settle([FAULTY_DRIVER, CORE, TEXEL, PREFER_GPU], 'cpu');
  assert.deepEqual([backend, jobs.gpu], ['texel', 0]);
  assert.match(reason, /refused a shader/);
});

test('if stock then takes over, it gives stock and the fault', async () => {
  const scripts = [FAULTY_DRIVER, CORE, STOCK, TEXEL, PREFER_GPU, REPLACE];
  const {backend, reason} = await settle(scripts, 'stock');
  assert.equal(backend, 'webgl');
  assert.match(reason, /left the GPU to stock, because .*refused a shader/s);
});

test('without WebGL2, it gives the CPU', async () => {
  const noWebGL2 = {content: 'delete globalThis.WebGL2RenderingContext'};
  const {backend, reason} = await settle([noWebGL2, CORE, TEXEL], 'cpu');
  assert.equal(backend, 'texel-cpu');
  assert.match(reason, /no WebGL2/);
});

test('it names a backend that outranks Texel, before and after that starts', async () => {
  // tfjs's own CPU backend, under the name and the rank of WebGPU's.
  const RIVAL = {content: "tf.registerBackend('webgpu', tf.findBackendFactory('cpu'), 3)"};
  const {result} = await runPage([CORE, CPU, TEXEL, RIVAL, DASHBOARD], async () => {
    const turn = () => new Promise((resolve) => setTimeout(resolve));
    const before = tf.texel.status();
    await tf.ready();
    await turn();
    globalThis.stopListening();
    await tf.setBackend('texel-cpu');
    await turn();
    return {before, heard};
  });
  assert.match(result.before.reason, /'webgpu' outranks Texel/);
  const reason = "the backend 'webgpu' outranks Texel";
  assert.deepEqual(result.heard, [{...NOT_STARTED, place: 'stock', reason, backend: 'webgpu'}]);
});

test('both work in a worker, which can post the status', async () => {
  const {before, after, heard} = await app.resultOfWorker('status_worker');
  assert.deepEqual(before, NOT_STARTED);
  assert.deepEqual([after.place, after.jobs.gpu, heard.at(-1)], ['gpu', 1, 'gpu']);
});
