// What every entry exports. In stock's place these join `tf`, so no name may be one of tfjs's.
import {backend} from '@tensorflow/tfjs-core';

import {GpuBackend} from './gpu_backend.js';

export {capture} from './capture.js';
export type {Captured} from './capture.js';
export {explain} from './explain.js';
export type {Explanation, Pass, PassTexture, Schedule} from './explain.js';
export type {TexelMemoryInfo} from './gpu_backend.js';
export {kernelConfigs} from './kernels.js';
export {selfCheck} from './self_check.js';
export type {SelfCheckReport, SelfCheckResult} from './self_check.js';
export {tune} from './tune.js';
export type {TuneOptions} from './tune.js';
export {useTuning} from './tuning.js';
export type {TunedChoice, Tuning} from './tuning.js';
export {warmUp} from './warm_up.js';
export type {Progress} from './warm_up.js';

export const version: string = PACKAGE_VERSION;

/** `tf.backend()` with its own type, if that is Texel on the GPU, under any name. */
export function texelBackend(): GpuBackend | undefined {
  const current = backend();
  return current instanceof GpuBackend ? current : undefined;
}
