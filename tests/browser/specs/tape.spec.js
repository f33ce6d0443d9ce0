import * as tf from '@tensorflow/tfjs-core';
import {describeOnGpu} from '../harness/backends.js';
import {countsOf} from '../harness/meter.js';
import {random} from '../harness/values.js';

function throwError() {
  throw new Error('no gradient');
}

const withGradient = (gradFunc) => tf.customGrad((x) => ({value: tf.neg(x), gradFunc}));

describeOnGpu('a gradient tape', () => {
  /** Under a tape the product is stored, which takes a draw of its own. */
  const drawsOfLayer = () =>
    countsOf(() =>
      tf.tidy(() => void tf.tanh(tf.matMul(random([8, 16]), random([16, 8]))).dataSync()),
    ).then(({draws}) => draws);

  it('lasts through the backward pass, and ends with a throw', async () => {
    const x = tf.scalar(1);
    let backward;
    tf.grad(withGradient((dy) => ((backward = drawsOfLayer()), dy)))(x);
    const taped = await backward;
    const plain = await drawsOfLayer();
    expect(taped).toBeGreaterThan(plain);
    for (const failing of [throwError, withGradient(throwError), () => tf.scalar(2)]) {
      expect(() => tf.grad(failing)(x)).toThrowError(/gradient/);
      expect(await drawsOfLayer()).toBe(plain);
    }
  });
});
