// No contents of a texture may make a draw so long that the system resets the GPU.
import * as tf from '@tensorflow/tfjs-core';
import {explain} from '../../../dist/index.js';
import {describeOnGpu} from '../harness/backends.js';
import {countsOf} from '../harness/meter.js';
import {forEachSchedule} from '../harness/schedules.js';
import {expectAsOnCpu, random, tensorOf} from '../harness/values.js';

/** The last shader of `compute`, and how many draws it takes beyond those of its passes. */
async function splitsOf(compute) {
  const {passes} = await explain(compute);
  const {draws} = await countsOf(() => compute().data());
  const unsplit = passes.reduce((sum, pass) => sum + pass.draws, 0);
  return {shader: passes.at(-1).shader, splits: draws - unsplit};
}

describeOnGpu('a loop that depends on data', () => {
  it("stays within a scatter's updates, whatever its bounds hold", async () => {
    const {prototype} = WebGL2RenderingContext;
    const {drawArrays} = prototype;
    let spoiled = 0;
    spyOn(prototype, 'drawArrays').and.callFake(function (...args) {
      const shaders = this.getAttachedShaders(this.getParameter(this.CURRENT_PROGRAM));
      const findsBounds = shaders.some((each) =>
        /order\(middle\)/.test(this.getShaderSource(each)),
      );
      if (!findsBounds) return drawArrays.apply(this, args);
      spoiled++;
      return this.clearBufferiv(this.COLOR, 0, [20_000, 0, 100, -20_000]);
    });
    // With updates of 1, each sum is the number of turns.
    const [updates, segments] = [tensorOf([200], () => 1), tensorOf([200], (i) => i % 7, 'int32')];
    const sums = () => tf.unsortedSegmentSum(updates, segments, 7);
    await forEachSchedule(sums, async () => {
      expect(Math.max(...(await sums().data()))).toBeLessThanOrEqual(200);
    });
    expect(spoiled).toBeGreaterThan(0);
  });

  it('splits the draw of a scatter as if any slot might get all updates', async () => {
    const updates = random([2000, 64]);
    const segments = random([2000], {low: 0, high: 40_000, dtype: 'int32'});
    expect(await splitsOf(() => tf.unsortedSegmentSum(updates, segments, 40_000))).toEqual({
      shader: jasmine.stringContaining('bounds('),
      splits: 1,
    });
  });

  it("sums all channels where Winograd's transform overflows", async () => {
    const convolve = () => {
      const image = tensorOf([1, 5, 5, 12], (i) => (i % 12 === 9 ? 2e38 : 1e37 * (i % 7)));
      return tf.conv2d(image, random([3, 3, 12, 6], {low: 0, high: 0.05}), 1, 'same');
    };
    const schedules = await forEachSchedule(convolve, () => expectAsOnCpu(convolve));
    expect(schedules.join()).toMatch(/winograd/);
  });

  for (const [size, splits] of [
    [16, 0],
    [32, 1],
  ]) {
    it(`splits Winograd's last draw ${splits} times at ${size} pixels, as if all were NaN`, async () => {
      const [image, filter] = [random([1, size, size, 256]), random([3, 3, 256, 256])];
      expect(await splitsOf(() => tf.conv2d(image, filter, 1, 'same'))).toEqual({
        shader: jasmine.stringContaining('byDefinition('),
        splits,
      });
    });
  }
});
