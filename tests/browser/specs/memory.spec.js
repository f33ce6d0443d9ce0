import * as tf from '@tensorflow/tfjs-core';
import {explain} from '../../../dist/index.js';
import {describeOn, describeOnGpu, setThresholds} from '../harness/backends.js';
import {DEVICES} from '../harness/devices.js';
import {countsOf} from '../harness/meter.js';
import {expectValues, random} from '../harness/values.js';

const MIB = 2 ** 20;
const CLOSE = {relative: 1e-5, absolute: 1e-5};

const widen = (x) => tf.relu(tf.conv2d(x, random([1, 1, x.shape[3], 96]), 1, 'same'));
const narrow = (x) => tf.conv2d(x, random([1, 1, 96, 4]), 1, 'same');
const depthwise = (x, taps, ...rest) => tf.depthwiseConv2d(x, random([taps, taps, 96, 1]), ...rest);

/** In each, what `widen` gives is of about 6 MiB, and only the next pass reads it. */
const BOTTLENECKS = {
  'a strided depthwise convolution': [[1, 128, 128, 4], (x) => depthwise(x, 3, 2, 'same')],
  'a pool over a batch of odd images': [[3, 75, 73, 4], (x) => tf.maxPool(x, 3, 3, 'valid')],
  'a padded convolution': [
    [1, 251, 65, 3],
    (x) => tf.conv2d(x, random([3, 1, 96, 4]), 1, 'same', 'NHWC', [2, 1]),
  ],
  'a run of layers': [[1, 512, 32, 4], (x) => narrow(tf.relu(depthwise(x, 3, 1, 'same')))],
};

for (const [device, flags] of Object.entries(DEVICES)) {
  describeOn(`strips as ${device}`, 'texel', flags, () => {
    // A desktop would rather store these few mebibytes than start another draw.
    beforeEach(() => setThresholds({memoryWeight: 8}));
    for (const [name, [shape, after]] of Object.entries(BOTTLENECKS)) {
      it(`give the values of the whole, before ${name}`, async () => {
        const x = random(shape);
        const model = () => tf.tidy(() => after(widen(x)));
        const {passes} = await explain(model);
        expect(Math.max(...passes.map(({output}) => output.bytes))).toBeLessThan(4 * MIB);
        const wide = widen(x);
        await wide.data();
        expectValues(await model().data(), await after(wide).data(), CLOSE);
      });
    }
  });
}

describeOnGpu('a temporary that lives until its tidy ends', () => {
  /** Gives each layer's output. Reading the last one computes all. */
  function layers(x, weights) {
    const outputs = [x];
    while (outputs.length <= 12) outputs.push(tf.tanh(tf.matMul(outputs.at(-1), weights)));
    outputs.at(-1).dataSync();
    return outputs;
  }

  it('is read later with no further draw, if a pass has had to store it', async () => {
    // Else each read of several layers takes a draw of its own.
    tf.env().set('TEXEL_DISABLE', 'sharedReads');
    const [x, weights] = [random([1024, 64]), random([64, 64], {low: -0.2, high: 0.2})];
    for (let frame = 0; frame < 3; frame++) {
      const {draws} = await countsOf(() => tf.tidy(() => void layers(x, weights)[6].dataSync()));
      expect(draws).toBe(12);
    }
  });
});
