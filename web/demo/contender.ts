// One backend running one effect, in a frame of its own so that it starts from cold.
import * as tf from '@tensorflow/tfjs-core';
import {status, warmUp} from 'tfjs-backend-texel';

import {Advice, NO_WEBGL2} from '../advice.js';
import {loadBackgroundBlur, loadUpscaler, toBytes} from '../effects.js';
import {DOWNLOAD_ADVICE} from '../frame.js';
import '../stock.js';

export {selfCheck} from 'tfjs-backend-texel';
export {releaseContexts} from '../bench/meter.js';

const EFFECTS = {upscale: loadUpscaler, blur: loadBackgroundBlur};

export type EffectName = keyof typeof EFFECTS;
export type Backend = 'texel' | 'webgl';

export async function enter(backend: Backend, effect: EffectName) {
  // The page compares GPU with GPU, even where Texel would find the CPU faster.
  tf.env().set('TEXEL_PREFER_GPU', true);
  const opened = performance.now();
  if (!(await tf.setBackend(backend))) {
    throw new Advice(NO_WEBGL2);
  }
  const startMs = performance.now() - opened;
  const apply = await EFFECTS[effect]().catch((cause: unknown) => {
    throw new Advice(`The model could not be downloaded. ${DOWNLOAD_ADVICE}`, {cause});
  });
  const input = document.createElement('canvas');
  const compute = () => tf.tidy(() => toBytes(apply(tf.browser.fromPixels(input))));

  async function run(picture: HTMLCanvasElement): Promise<{ms: number; image: ImageData}> {
    Object.assign(input, {width: picture.width, height: picture.height});
    input.getContext('2d')?.drawImage(picture, 0, 0);
    const start = performance.now();
    const result = compute();
    await result.data();
    const ms = performance.now() - start;
    const image = new ImageData(result.shape[1], result.shape[0]);
    image.data.set(await tf.browser.toPixels(result));
    result.dispose();
    return {ms, image};
  }

  /** Texel computes on the CPU while its programs compile. After this, it is all on the GPU. */
  async function settle(): Promise<void> {
    await warmUp(compute);
    tf.env().set('TEXEL_HOST_START', false);
  }
  return {startMs, run, settle, status};
}
