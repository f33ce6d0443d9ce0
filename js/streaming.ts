// The smallest entry: the module is a file of its own, and stock's interface is left out.
import {GpuBackend} from './backend/gpu_backend.js';
import {registerBackends} from './register.js';

export * from './api.js';
export {GpuBackend as TexelBackend};

let wasmUrl: string | URL | undefined;

/** Says where `texel.wasm` is served, if not beside this script. Call it before a backend starts. */
export function setWasmUrl(url: string | URL): void {
  wasmUrl = url;
}

registerBackends(async (imports) => {
  // Bundlers recognise this very form, and copy the file.
  const url = wasmUrl ?? new URL('./texel.wasm', import.meta.url);
  return WebAssembly.instantiateStreaming(fetch(url), imports).catch((error) => {
    throw new Error(`Is ${url} served, as application/wasm? See setWasmUrl. ${String(error)}`);
  });
}, GpuBackend);
