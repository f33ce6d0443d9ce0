// What a program holds stays within a small multiple of its live tensors.
import * as tf from '@tensorflow/tfjs-core';
import {describeOn} from '../harness/backends.js';
import {freshBackends} from '../harness/contexts.js';
import {expectValues, tensorOf} from '../harness/values.js';

const MIB = 2 ** 20;
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** The most that textures in use and the heap grew by, whenever `work` called its argument. */
async function growthOf(work) {
  const held = () => (tf.memory().numBytesInGPU ?? 0) + tf.memory().numBytesInWasmHeap;
  const before = held();
  let most = 0;
  await work(() => (most = Math.max(most, held() - before)));
  return most;
}

const PLACES = [
  ['on the GPU', 'texel', {}],
  ['that starts on the host', 'texel', {TEXEL_HOST_START: true}],
  ['on texel-cpu', 'texel-cpu', {}],
];

for (const [place, backend, flags] of PLACES) {
  describeOn(`a page ${place}`, backend, flags, () => {
    it('keeps crops of frames, and not the frames', async () => {
      const painter = new OffscreenCanvas(640, 480).getContext('2d');
      const crops = [];
      const growth = await growthOf(async (look) => {
        for (let frame = 0; frame < 100; frame++) {
          painter.fillStyle = `rgb(${frame} 0 0)`;
          painter.fillRect(0, 0, 640, 480);
          crops.push(
            tf.tidy(() =>
              tf.browser.fromPixels(painter.canvas).toFloat().slice([8, 8, 0], [24, 24, 1]),
            ),
          );
          look();
          await sleep(0);
        }
      });
      expect(growth).toBeLessThan(32 * MIB);
      expectValues(await tf.mean(tf.stack(crops), [1, 2, 3]).data(), [...crops.keys()]);
    });

    it('keeps corners whose sums it has read, and not their wholes', async () => {
      const large = tensorOf([512, 512], () => 1);
      const corners = [];
      const growth = await growthOf(async (look) => {
        for (let k = 0; k < 100; k++) {
          corners.push(
            tf.tidy(() =>
              tf.slice(tf.matMul(large.slice(0, [-1, 2]), tf.fill([2, 512], k)), 0, [8, 8]),
            ),
          );
          expectValues(await tf.sum(corners[k]).data(), [128 * k]);
          look();
        }
      });
      // The wholes come to 100 MiB, and the engine looks at what is pinned after every 8.
      expect(growth).toBeLessThan(24 * MIB);
      expectValues(
        await tf.mean(tf.stack(corners), [1, 2]).data(),
        corners.map((_, k) => 2 * k),
      );
    });

    it('collects rows by concat in the memory of a few copies', async () => {
      let all = tf.zeros([1, 1024]);
      const growth = await growthOf(async (look) => {
        for (let row = 1; row < 600; row++) {
          const old = all;
          all = tf.tidy(() => tf.concat([old, tensorOf([1, 1024], () => row)]));
          old.dispose();
        }
        expectValues(await tf.max(all, 1).data(), [...Array(600).keys()]);
        look();
      });
      expect(growth).toBeLessThan(16 * MIB);
    });

    it('frees each layer of a long job as it goes', async () => {
      const growth = await growthOf(async (look) => {
        const y = tf.tidy(() => {
          let image = tensorOf([1, 256, 256, 4], (i) => (i === 0 ? 7 : 0));
          for (let layer = 0; layer < 100; layer++) image = tf.maxPool(image, 2, 1, 'same');
          return tf.sum(image);
        });
        expectValues(await y.data(), [7]);
        look();
      });
      expect(growth).toBeLessThan(16 * MIB);
    });
  });
}

describeOn('an idle page', 'texel', {}, () => {
  const start = freshBackends();

  it('gives its free textures back', async () => {
    await start();
    tf.tidy(
      () =>
        void tf
          .matMul(
            tf.ones([256, 64]),
            tensorOf([64, 256], (i) => i),
          )
          .dataSync(),
    );
    expect(tf.memory().numBytesInGPUFree).toBeGreaterThan(0);
    for (let waited = 0; tf.memory().numBytesInGPUAllocated > 0 && waited < 30000; waited += 250) {
      await sleep(250);
    }
    expect(tf.memory().numBytesInGPUAllocated).toBe(0);
  });
});
