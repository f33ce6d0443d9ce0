// Starting the WebAssembly module: at once where the thread may compile it, else in the background.
import runGlue from 'texel:glue';
import wasmBytes from 'texel:wasm';

import {callbacks} from './bindings.js';
import type {Module} from './bindings.js';

let loaded: Module | undefined;
let loading: Promise<void> | undefined;

function refuse(cause: unknown): never {
  loading = undefined;
  throw new Error(
    `Texel cannot compile its WebAssembly. It needs SIMD, and under a Content-Security-Policy ` +
      `it needs 'wasm-unsafe-eval' in script-src. ${String(cause)}`,
    {cause},
  );
}

function load(): void {
  const module = {...callbacks};
  const {imports, start} = runGlue(module);
  const finish = (instance: WebAssembly.Instance): void => {
    start(instance);
    loaded = module as unknown as Module;
  };
  const bytes = wasmBytes();
  try {
    finish(new WebAssembly.Instance(new WebAssembly.Module(bytes), imports));
  } catch (error) {
    // Before version 115, Chromium's main thread refuses a module of over 4 KB in this way.
    if (!(error instanceof RangeError)) refuse(error);
    loading = WebAssembly.instantiate(bytes, imports).then(
      ({instance}) => finish(instance),
      refuse,
    );
  }
}

/** Calls `use` when the module has started: at once if it can, else giving a promise. */
export function withModule<T>(use: () => T): T | Promise<T> {
  if (!loaded && !loading) load();
  return loaded ? use() : (loading as Promise<void>).then(use);
}

/** The one instance that every backend shares. */
export function wasm(): Module {
  if (!loaded && !loading) load();
  if (loaded) return loaded;
  throw new Error('Texel is still compiling its WebAssembly: await tf.ready() first');
}
