// MindAR as it is published: it brings its own tfjs, and reaches into stock's internals.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {installApp} from './installed.js';
import {FAULTY_DRIVER} from './pages.js';

const app = installApp('mindar', {}, ['@tensorflow']);
app.unpack('mind-ar');

/** MindAR's bundle names these for Node, and never loads them in a browser. */
const external = ['node-fetch', 'string_decoder', 'util'];

const resultOf = async (name, options) =>
  (await app.resultOf(await app.bundle(name, {external, ...options}))).result;

const stock = await resultOf('mindar');

test("MindAR finds stock's very features and pose, in at most 1.15 times its draws", async (t) => {
  const texel = await resultOf('mindar_on_texel');
  t.diagnostic(`draws: ${JSON.stringify({stock: stock.draws, texel: texel.draws})}`);
  assert.deepEqual([stock.isTexel, texel.isTexel], [false, true]);
  const {ofTarget, ofFrame, tracked} = stock.found;
  assert.ok(ofTarget.length > 50 && ofFrame.length > 50 && tracked.length >= 4);
  assert.deepEqual(texel.found, stock.found);
  for (const [step, draws] of Object.entries(stock.draws)) {
    assert.ok(texel.draws[step] <= 1.15 * draws, `${step} takes ${texel.draws[step]} for ${draws}`);
  }
});

test('MindAR finds the same with the default flags, where the CPU has a share', async () => {
  const result = await resultOf('mindar_by_default');
  assert.deepEqual([result.isTexel, result.found], [true, stock.found]);
});

test('MindAR goes on on stock if the self-test fails while it sets up its pixels', async () => {
  const result = await resultOf('mindar_by_default', {banner: {js: FAULTY_DRIVER.content}});
  assert.deepEqual([result.isTexel, result.found], [false, stock.found]);
});
