import assert from 'node:assert/strict';
import {test} from 'node:test';
import {installApp} from './installed.js';

const LINKED = ['@tensorflow', '@tensorflow-models', '@upscalerjs', 'nsfwjs', 'upscaler'];
const app = installApp('captured', {}, LINKED);
const {result} = await app.resultOf(await app.bundle('captured'));

for (const name of ['nsfwjs', 'UpscalerJS', 'pose-detection']) {
  test(`captureModels replays ${name}, with the same values, tensors and programs`, () => {
    const {plain, captured, replays} = result[name];
    assert.deepEqual(captured, plain);
    assert.notDeepEqual(plain.values[1], plain.values[2]);
    assert.equal(replays, 2);
  });
}
