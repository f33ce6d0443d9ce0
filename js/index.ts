// Importing this registers the `texel` and `texel-cpu` backends.
import './require_tfjs.js';

import * as api from './api.js';
import {exportsOfFirstCopy} from './first_copy.js';
import {Context} from './gl/context.js';
import {instantiateEmbedded} from './module/embedded.js';
import {registerBackends} from './register.js';
import * as stock from './stock/backend.js';
import {registerStockFlags} from './stock/flags.js';
import * as replace from './stock/replace.js';

function register(): void {
  registerBackends(instantiateEmbedded, stock.TexelBackend);
  registerStockFlags(() => {
    const context = Context.of();
    context.enter();
    return context;
  });
}

export * from './api.js';
export type {GPGPUProgram} from './stock/program_source.js';
export type GPGPUContext = stock.GPGPUContext;
export type TexelBackend = stock.TexelBackend;

export const {
  GPGPUContext,
  TexelBackend,
  capture,
  captureModels,
  explain,
  forceHalfFloat,
  kernelConfigs,
  onStatus,
  replaceWebGL,
  selfCheck,
  setWebGLContext,
  status,
  texelBackend,
  tune,
  useTuning,
  version,
  warmUp,
} = exportsOfFirstCopy('tfjs-backend-texel', {...api, ...stock, ...replace}, register);

export {TexelBackend as MathBackendWebGL};
