import * as tf from '@tensorflow/tfjs-core';
import {describeOnBoth} from '../harness/backends.js';
import {FUNCTIONS, largestError} from '../harness/precision.js';
import {expectValues, tensorOf} from '../harness/values.js';

describeOnBoth('precision', () => {
  for (const name of Object.keys(FUNCTIONS)) {
    // A remainder is exact, but for one rounding where the divisor is added to it.
    const tolerance = name === 'mod' ? 2 ** -24 : 2e-6;
    it(`keeps ${name} within ${tolerance.toPrecision(1)} of float64`, async () => {
      const {error, operands, actual, expected} = await largestError(name, 10_000);
      expect(error)
        .withContext(`${name}(${operands}) is ${actual}, not ${expected}`)
        .toBeLessThanOrEqual(tolerance);
    });
  }

  it('does not snap a weight to the grid that all the others lie on', async () => {
    const weights = tensorOf([1024, 4], (i) => 5e6 + 10 * i + Number(i === 600));
    const row = tensorOf([1, 1024], (i) => Number(i === 150));
    expectValues(await tf.matMul(row, weights).data(), [5006001, 5006010, 5006020, 5006030]);
  });
});
