// The smallest entry: the module is a file of its own, and stock's interface is left out.
import * as api from './api.js';
import {expectArgument} from './arguments.js';
import {GpuBackend} from './backend/gpu_backend.js';
import {exportsOfFirstCopy} from './first_copy.js';
import {registerBackends} from './register.js';

let wasmUrl: string | URL | undefined;

const own = {
  ...api,
  TexelBackend: GpuBackend,
  /** Says where `texel.wasm` is served, if not beside this script. Call it before a backend starts. */
  setWasmUrl(this: void, url: string | URL): void {
    expectArgument(typeof url === 'string' || url instanceof URL, 'setWasmUrl', 'a URL', url);
    wasmUrl = url;
  },
};

function register(): void {
  registerBackends(async (imports, edit) => {
    // Bundlers recognise this very form, and copy the file.
    const url = wasmUrl ?? new URL('./texel.wasm', import.meta.url);
    const started = edit
      ? fetch(url).then(async (file) =>
          WebAssembly.instantiate(edit(await file.arrayBuffer()), imports),
        )
      : WebAssembly.instantiateStreaming(fetch(url), imports);
    return started.catch((error) => {
      throw new Error(`Is ${url} served, as application/wasm? See setWasmUrl. ${String(error)}`);
    });
  }, GpuBackend);
}

export * from './api.js';
export type TexelBackend = GpuBackend;

export const {
  TexelBackend,
  capture,
  captureModels,
  explain,
  kernelConfigs,
  onStatus,
  selfCheck,
  setWasmUrl,
  status,
  texelBackend,
  tune,
  useTuning,
  version,
  warmUp,
} = exportsOfFirstCopy('tfjs-backend-texel/streaming', own, register);
