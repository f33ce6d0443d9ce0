// Values that something else still needs when a job, a read or a scope is done with them.
import * as tf from '@tensorflow/tfjs-core';
import {describeOn, describeOnGpu, setThresholds, tally} from '../harness/backends.js';
import {freshBackends} from '../harness/contexts.js';
import {countsOf} from '../harness/meter.js';
import {expectValues, random, tensorOf} from '../harness/values.js';

describeOn('while programs are built', 'texel', {TEXEL_HOST_START: true}, () => {
  const start = freshBackends();

  /** The first job has all that the second needs of `wide`, which only one pass of its own reads. */
  const skipConnection = () =>
    tf.tidy(() => {
      const wide = tf.relu(
        tf.conv2d(
          tf.ones([1, 128, 128, 4]),
          tensorOf([1, 1, 4, 32], () => 0.25),
          1,
          'same',
        ),
      );
      const thin = tf.conv2d(
        wide,
        tensorOf([1, 1, 32, 4], () => 0.125),
        1,
        'same',
      );
      tf.backend().flush(thin);
      return tf.add(tf.mean(wide), tf.mean(thin));
    });

  for (const read of ['dataSync', 'data']) {
    it(`a job that waits finds the value of a skip connection, under ${read}`, async () => {
      await start();
      setThresholds({elementsOnHeap: 1, hostWeight: 100, memoryWeight: 1000});
      for (let frame = 0; frame < 3; frame++) expectValues(await skipConnection()[read](), [5]);
      expect(tally().waitingJobs).toBeGreaterThan(0);
    });
  }

  it("a pending read of the host's result outlives its move to the GPU", async () => {
    await start();
    // On a slow machine the host would pause, and so have no result yet.
    setThresholds({sliceMicroseconds: 1e9});
    const x = tensorOf([384, 384], () => 1);
    const y = tf.relu(tf.matMul(x, x));
    const pending = y.data();
    tf.env().set('TEXEL_HOST_START', false);
    tf.neg(y).dataToGPU();
    expect(tally().standIns).toBe(1);
    expect(new Set(await pending)).toEqual(new Set([384]));
  });
});

describeOnGpu('a value that is fused away and held', () => {
  it('is computed again from the last stored value, and not from the start', async () => {
    const weights = random([32, 32]);
    const deep = tf.tidy(() =>
      Array.from({length: 6}).reduce((y) => tf.tanh(tf.matMul(y, weights)), random([64, 32])),
    );
    const product = tf.matMul(deep, weights);
    deep.dispose();
    await tf.relu(product).data();
    expect((await countsOf(() => product.data())).draws).toBe(1);
  });
});
