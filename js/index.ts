// Importing this registers the `texel` and `texel-cpu` backends.
import {registerBackend, registerKernel} from '@tensorflow/tfjs-core';

import {mayHaveWebGL2} from './canvas.js';
import {Context} from './context.js';
import {CpuBackend} from './cpu_backend.js';
import {registerFlags} from './flags.js';
import {kernelConfigs} from './kernels.js';
import {withModule} from './module.js';
import {TexelBackend} from './stock/backend.js';
import {registerStockFlags} from './stock/flags.js';

export {capture} from './capture.js';
export type {Captured} from './capture.js';
export {explain} from './explain.js';
export type {Explanation, Pass, PassTexture} from './explain.js';
export type {TexelMemoryInfo} from './gpu_backend.js';
export {GPGPUContext, forceHalfFloat, setWebGLContext} from './stock/backend.js';
export type {GPGPUProgram} from './stock/program_source.js';
export {selfCheck} from './self_check.js';
export type {SelfCheckReport, SelfCheckResult} from './self_check.js';
export {replaceWebGL} from './stock/replace.js';
export {warmUp} from './warm_up.js';
export type {Progress} from './warm_up.js';
export {TexelBackend, TexelBackend as MathBackendWebGL, kernelConfigs};

export const version: string = PACKAGE_VERSION;

registerFlags();
registerStockFlags(() => Context.of());
// `texel` ranks between stock webgl and webgpu, and `texel-cpu` between cpu and wasm.
// tfjs logs a stack for each backend that fails, so `texel` comes last where it is sure to.
registerBackend('texel', () => withModule(() => new TexelBackend()), mayHaveWebGL2() ? 2.5 : -1);
registerBackend('texel-cpu', () => withModule(() => new CpuBackend()), 1.5);
for (const config of kernelConfigs) {
  registerKernel(config);
  registerKernel({...config, backendName: 'texel-cpu'});
}
