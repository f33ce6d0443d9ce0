import * as tf from '@tensorflow/tfjs-core';
import {capture, warmUp} from '../../../dist/index.js';
import {describeOnGpu} from '../harness/backends.js';
import {expectValues} from '../harness/values.js';

describeOnGpu('warmUp', () => {
  it('of a captured step that is not recorded yet leaves the variables as they are', async () => {
    const weights = tf.variable(tf.tensor1d([1, 2]));
    const step = capture((change) => weights.assign(tf.add(weights, change)));
    const change = tf.tensor1d([10, 20]);
    await warmUp(() => step(change));
    expectValues(await weights.data(), [1, 2]);
    step(change);
    expectValues(await weights.data(), [11, 22]);
    step.dispose();
    weights.dispose();
  });

  it('may give a tensor that was read before the context was lost', async () => {
    const result = tf.neg(tf.tensor1d([1, 2]));
    await result.data();
    tf.backend().context.gl.getExtension('WEBGL_lose_context').loseContext();
    await expectAsync(warmUp(() => result)).toBeResolved();
  });
});
