// Starting the WebAssembly module: at once where it can be compiled so, else in the background.
import runGlue from 'texel:glue';

import {callbacks} from './bindings.js';
import type {Module} from './bindings.js';
import {InlineWorker, createMemory, importSharedMemory, wantedThreads} from './threads.js';

type Started = WebAssembly.WebAssemblyInstantiatedSource;

/** How an entry of the package gets an instance. An `edit` changes the bytes first, in place. */
export type Instantiate = (
  imports: WebAssembly.Imports,
  edit?: (bytes: ArrayBuffer) => ArrayBuffer,
) => Started | Promise<Started>;

let instantiate: Instantiate;
let loaded: Module | undefined;
let loading: Promise<void> | undefined;

export function instantiateWith(method: Instantiate): void {
  instantiate = method;
}

function refuse(cause: unknown): never {
  loading = undefined;
  throw new Error(
    `Texel cannot compile its WebAssembly. It needs SIMD, and under a Content-Security-Policy ` +
      `it needs 'wasm-unsafe-eval' in script-src. ${String(cause)}`,
    {cause},
  );
}

function load(): void {
  const {memory, isShared} = createMemory();
  const module = {...callbacks, wantedThreads, wasmMemory: memory};
  const {imports, start} = runGlue(module, InlineWorker);
  const finish = (started: Started): void => {
    start(started.instance, started.module);
    loaded = module as unknown as Module;
  };
  try {
    const result = instantiate(imports, isShared ? importSharedMemory : undefined);
    if ('instance' in result) finish(result);
    else loading = result.then(finish, refuse);
  } catch (error) {
    refuse(error);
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
