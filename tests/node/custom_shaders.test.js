// The same GPGPUPrograms on stock and on Texel, where their results depend on stock's layout.
/* global tf */
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {REPLACE, TEXEL, runPage, tfjs} from './pages.js';

/** At 16 texels a side, these take each of stock's ways to lay a tensor out. */
const SHAPES = [[7], [3, 4], [4, 6], [1, 5, 3], [2, 3, 4], [6, 5, 3], [2, 2, 3, 2], [5, 21]];

async function runPrograms(shapes) {
  tf.env().set('WEBGL_MAX_TEXTURE_SIZE', 16);
  const results = {};
  for (const shape of shapes) {
    const coordinates = shape.map((_, axis) => (shape.length > 1 ? `at.${'xyzw'[axis]}` : 'at'));
    const shifted = (by) => `getA(${coordinates.map((at) => `${at} + ${by}`)})`;
    const type = shape.length > 1 ? `ivec${shape.length}` : 'int';
    const size = tf.util.sizeFromShape(shape);
    const cases = {
      edges: {value: `${shifted(-1)} + 256.0 * ${shifted(1)}`},
      'edges after a reshape': {value: `${shifted(-1)} + 256.0 * ${shifted(1)}`, madeAs: [size]},
      uv: {value: 'texture(A, resultUV.yx * 0.97).r + 256.0 * floor(64.0 * resultUV.x + 0.01)'},
      blocks: {
        value: `${shifted(0)} + 256.0 * ${shifted(2)}`,
        packedInputs: true,
        packedOutput: true,
      },
      'sum of a block': {value: 'dot(getAAtOutCoords(), vec4(1))', packedInputs: true},
    };
    for (const [name, {value, madeAs = shape, ...options}] of Object.entries(cases)) {
      const userCode = `void main() { ${type} at = getOutputCoords(); setOutput(${value}); }`;
      const program = {variableNames: ['A'], outputShape: shape, userCode, ...options};
      const values = Array.from({length: size}, (_, i) => i + 1);
      const input = tf.reshape(tf.tensor(values, madeAs), shape);
      const output = tf.backend().compileAndRun(program, [input]);
      results[`${name} of [${shape}]`] = tf.backend().readSync(output.dataId).join();
    }
  }
  return results;
}

test("custom shaders see stock's layout: at edges, by resultUV, and in blocks", async () => {
  const resultOn = async (...scripts) =>
    (await runPage([tfjs('core'), ...scripts], runPrograms, SHAPES)).result;
  const stock = await resultOn(tfjs('backend-webgl'));
  assert.match(stock['edges of [3,4]'], /^1537,1793,2050,2051,/);
  assert.deepEqual(await resultOn(TEXEL, REPLACE), stock);
});
