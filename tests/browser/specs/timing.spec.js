import * as tf from '@tensorflow/tfjs-core';
import {describeOnBoth, describeOnGpu} from '../harness/backends.js';
import {freshBackends, patch} from '../harness/contexts.js';
import {countsOf} from '../harness/meter.js';
import {expectValues, random} from '../harness/values.js';

describeOnGpu('tf.time', () => {
  const startFresh = freshBackends();
  const heavy = (x) => tf.relu(tf.matMul(x, x));

  it('computes the work that its callback disposes, fused as ever', async () => {
    const x = random([64, 64]);
    const drawsOf = async (work) => (await countsOf(() => tf.time(() => tf.tidy(work)))).draws;
    expect(await drawsOf(() => void heavy(x))).toBe(1);
    expect(await drawsOf(() => [1, 2, 3].forEach(() => heavy(x).dispose()))).toBe(3);
    expect(await drawsOf(() => void heavy(heavy(x)))).toBe(2);
    expect((await countsOf(() => (tf.tidy(() => void heavy(x)), tf.backend().flush()))).draws).toBe(
      0,
    );
  });

  // tfjs's profiler times each kernel, and leaves most of those promises unhandled.
  for (const hasTimers of [true, false]) {
    it(`tells of a lost context in its result, ${hasTimers ? 'with' : 'without'} timer queries`, async () => {
      const gl = await startFresh((gl) =>
        patch(gl, 'getExtension', (get, name) =>
          hasTimers || !/timer/.test(name) ? get(name) : null,
        ),
      );
      const lose = () => gl.getExtension('WEBGL_lose_context').loseContext();
      const x = random([64, 64]);
      const {kernelMs} = await tf.time(() => {
        tf.backend().flush(heavy(x));
        lose();
      });
      expect(kernelMs.error).toMatch(/interrupted/);
    });
  }
});

describeOnBoth('tf.profile', () => {
  it("fails with a kernel's own error", async () => {
    const call = () => tf.matMul(tf.ones([2, 3]), tf.ones([4, 5]));
    // tfjs leaves this set when a profile fails.
    const profile = tf.profile(call).finally(() => (tf.engine().state.profiling = false));
    await expectAsync(profile).toBeRejectedWithError(/inner shapes/);
    expectValues(await tf.neg(tf.ones([2])).data(), [-1, -1]);
  });
});
