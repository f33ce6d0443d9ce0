// Importing this registers the `texel` and `texel-cpu` backends.
import {Context} from './gl/context.js';
import {instantiateEmbedded} from './module/embedded.js';
import {registerBackends} from './register.js';
import {TexelBackend} from './stock/backend.js';
import {registerStockFlags} from './stock/flags.js';

export * from './api.js';
export {GPGPUContext, forceHalfFloat, setWebGLContext} from './stock/backend.js';
export type {GPGPUProgram} from './stock/program_source.js';
export {replaceWebGL} from './stock/replace.js';
export {TexelBackend, TexelBackend as MathBackendWebGL};

registerBackends(instantiateEmbedded, TexelBackend);
registerStockFlags(() => {
  const context = Context.of();
  context.enter();
  return context;
});
