// The @tensorflow-models packages for faces, hands and bodies: on stock, and then on Texel's GPU path.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import {test} from 'node:test';
import {installApp} from './installed.js';

const app = installApp('models', {}, ['@tensorflow', '@tensorflow-models']);

/** The packages also import their other runtime, which is not used here. */
fs.writeFileSync(app.at('nothing.js'), '');
const alias = Object.fromEntries(
  ['face_detection', 'face_mesh', 'selfie_segmentation'].map((name) => [
    `@mediapipe/${name}`,
    app.at('nothing.js'),
  ]),
);

const resultOf = async (name) => (await app.resultOf(await app.bundle(name, {alias}))).result;
const [stock, texel] = [await resultOf('models'), await resultOf('models_on_texel')];

// The masks are in shares of 1, and all else in pixels of a picture of 192 by 192.
for (const [name, length, tolerance] of [
  ['face-detection', 6 * 2, 0.01],
  ['face-landmarks-detection', 468 * 2, 0.01],
  ['handpose', 21 * 3, 0.01],
  ['body-segmentation', 192 * 192 * 4, 1e-3],
]) {
  test(`${name} gives on Texel what it gives on stock`, (t) => {
    assert.ok(stock.programs === undefined && texel.programs > 20);
    const [expected, actual] = [stock.values[name], texel.values[name]];
    assert.deepEqual([expected.length, actual.length], [length, length]);
    assert.ok(new Set(expected).size >= 12);
    const difference = expected.reduce((most, x, i) => Math.max(most, Math.abs(x - actual[i])), 0);
    t.diagnostic(`the largest difference is ${difference}`);
    assert.ok(difference <= tolerance, `the largest difference is ${difference}`);
  });
}
