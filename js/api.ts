// What every entry exports. In stock's place these join `tf`, so no name may be one of tfjs's.
import {backend} from '@tensorflow/tfjs-core';

import {GpuBackend} from './backend/gpu_backend.js';

export {capture} from './tools/capture.js';
export type {Captured} from './tools/capture.js';
export {captureModels} from './tools/capture_models.js';
export type {ModelClasses} from './tools/capture_models.js';
export type {Cut, HostKernel} from './tools/detours.js';
export {explain} from './tools/explain.js';
export type {Explanation, Pass, PassTexture, Schedule} from './tools/explain.js';
export type {TexelMemoryInfo} from './backend/gpu_backend.js';
export {kernelConfigs} from './backend/kernels.js';
export {selfCheck} from './tools/self_check.js';
export type {SelfCheckReport, SelfCheckResult} from './tools/self_check.js';
export {onStatus, status} from './tools/status.js';
export type {Status} from './tools/status.js';
export {tune} from './tools/tune.js';
export type {TuneOptions} from './tools/tune.js';
export {useTuning} from './tools/tuning.js';
export type {TunedChoice, Tuning} from './tools/tuning.js';
export {warmUp} from './tools/warm_up.js';
export type {Progress} from './tools/warm_up.js';

export const version: string = PACKAGE_VERSION;

/** `tf.backend()` with its own type, if that is Texel on the GPU, under any name. */
export function texelBackend(): GpuBackend | undefined {
  const current = backend();
  return current instanceof GpuBackend ? current : undefined;
}
