// Starting the WebAssembly module.
import instantiate from 'texel:glue';
import wasmBytes from 'texel:wasm';

import {callbacks} from './bindings.js';
import type {Module} from './bindings.js';

let loaded: Module | undefined;

/** The one instance that every backend shares. */
export function wasm(): Module {
  try {
    return (loaded ??= instantiate({wasmBinary: wasmBytes(), ...callbacks}) as Module);
  } catch (cause) {
    throw new Error(
      `Texel cannot compile its WebAssembly. It needs SIMD, and under a Content-Security-Policy ` +
        `it needs 'wasm-unsafe-eval' in script-src. ${String(cause)}`,
      {cause},
    );
  }
}
