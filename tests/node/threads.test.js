// The host's threads, where a platform has them and where it does not.
/* global tf */
import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import {test} from 'node:test';
import {root} from '../../tools/setup/shell.js';
import {TEXEL, inPage, tfjs} from './pages.js';

/**
 * Runs frames of a small network, until workers have helped with several or it has run `frames`.
 * It refers to nothing but `tf`, so that a page or another process can run it.
 * @param {{threads: number, frames: number}} options
 */
async function compute({threads, frames}) {
  tf.env().set('TEXEL_THREADS', threads);
  await tf.setBackend('texel-cpu');
  const [x, filter] = [
    [1, 64, 64, 32],
    [3, 3, 32, 32],
  ].map((shape) => tf.randomUniform(shape, -1, 1, 'float32', 1));
  const hashes = new Set();
  const pieces = () => tf.backend().piecesOfWorkers();
  for (let frame = 0; frame < frames && pieces() < 100; frame++) {
    const result = tf.tidy(() => tf.tanh(tf.conv2d(x, filter, 1, 'same')));
    const values = await result.data();
    result.dispose();
    hashes.add(new Int32Array(values.buffer).reduce((hash, word) => Math.imul(hash, 31) ^ word));
  }
  return {hashes: [...hashes], wasShared: pieces() > 0};
}

const ALONE = {threads: 1, frames: 1};
const SHARED = {threads: 3, frames: 3000};
/** Long enough to have asked for workers. */
const HOPEFUL = {threads: 3, frames: 30};

/**
 * @param {Parameters<typeof compute>[0]} options
 * @param {Record<string, string>} [headers] those of the page, if not the server's
 */
function inBrowser(options, headers) {
  return inPage(async (page) => {
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.message));
    if (headers) {
      await page.route('**/blank.html', (route) => route.fulfill({headers, body: '<body>'}));
      await page.reload();
    }
    await page.evaluate(`workers = 0; Worker = new Proxy(Worker, {
      construct: (Worker, args) => (workers++, new Worker(...args)),
    }); undefined`);
    for (const url of [tfjs('core'), TEXEL]) await page.addScriptTag({url});
    const result = await page.evaluate(compute, options);
    return {...result, workers: await page.evaluate('workers'), errors};
  });
}

const HTML = {'Content-Type': 'text/html'};
const ISOLATED = {
  ...HTML,
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

test('an isolated page has threads, which change no bit', async () => {
  const alone = await inBrowser(ALONE);
  assert.equal(alone.workers, 0);
  assert.deepEqual(await inBrowser(SHARED), {...alone, wasShared: true, workers: 2});
});

test('little work starts no worker', async () => {
  assert.equal((await inBrowser({...SHARED, frames: 1})).workers, 0);
});

test('a page that is not isolated has one thread, and no error', async () => {
  assert.deepEqual(await inBrowser(HOPEFUL, HTML), await inBrowser(ALONE));
});

test('so has a page whose policy refuses workers', async () => {
  const headers = {...ISOLATED, 'Content-Security-Policy': "worker-src 'none'"};
  const refused = await inBrowser(HOPEFUL, headers);
  assert.ok(refused.workers > 0);
  assert.deepEqual({...refused, workers: 0}, await inBrowser(ALONE));
});

test('Node has threads, which change no bit and let it exit', () => {
  const inNode = (options) => {
    const script = `
      import * as tf from '@tensorflow/tfjs-core';
      import './dist/index.js';
      console.log(JSON.stringify(await (${compute})(${JSON.stringify(options)})));`;
    const args = ['--input-type=module', '--eval', script];
    const {status, stdout} = spawnSync(process.execPath, args, {cwd: root, timeout: 120_000});
    assert.equal(status, 0);
    return JSON.parse(stdout.toString().trim().split('\n').at(-1));
  };
  assert.deepEqual(inNode(SHARED), {...inNode(ALONE), wasShared: true});
});
