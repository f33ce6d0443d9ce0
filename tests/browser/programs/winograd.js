// Winograd's transform pays only for convolutions that are too slow for a test, and no threshold
// governs that. So a tuning asks for it, for a few small ones.
import * as tf from '@tensorflow/tfjs-core';
import {explain, useTuning} from '../../../dist/index.js';
import {random} from '../harness/values.js';

export const WINOGRAD_CHANNELS = 12;
/** Heights and widths. */
export const WINOGRAD_IMAGES = [
  [9, 4],
  [16, 4],
  [17, 16],
];

function convolve([height, width]) {
  const channels = WINOGRAD_CHANNELS;
  const filter = random([3, 3, channels, channels]);
  return tf.conv2d(random([1, height, width, channels]), filter, 1, 'same');
}

/** The schedule's name depends on the device, so the flags come first. */
export async function preferWinograd() {
  const {renderer, passes} = await explain(() => WINOGRAD_IMAGES.map(convolve));
  const choices = passes.flatMap(({work, schedules}) =>
    schedules
      .filter(({name}) => name.startsWith('winograd'))
      .map(({name}) => ({work, schedule: name})),
  );
  useTuning({version: 1, renderer, choices});
}
