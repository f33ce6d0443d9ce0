import assert from 'node:assert/strict';
import fs from 'node:fs';
import {test} from 'node:test';
import {installApp} from './installed.js';

const LINKED = ['@tensorflow', '@tensorflow-models', '@upscalerjs', 'nsfwjs', 'upscaler'];
const app = installApp('captured', {}, LINKED);
// nsfwjs decodes its own copy of the weights with this. Here it is given a URL.
fs.writeFileSync(app.at('buffer.js'), 'export const Buffer = undefined;');
const alias = {buffer: app.at('buffer.js')};
// tfjs marks files as free of side effects that are not.
const {result} = await app.resultOf(await app.bundle('captured', {alias, ignoreAnnotations: true}));

for (const name of ['nsfwjs', 'UpscalerJS', 'pose-detection']) {
  test(`captureModels replays ${name}, with the same values, tensors and programs`, () => {
    const {plain, captured, replays} = result[name];
    assert.deepEqual(captured, plain);
    assert.notDeepEqual(plain.values[1], plain.values[2]);
    assert.equal(replays, 2);
  });
}
