// The module as the default entry carries it: inside the script.
import wasmBytes from 'texel:wasm';

import type {Instantiate} from './module.js';

export const instantiateEmbedded: Instantiate = (imports) => {
  const bytes = wasmBytes();
  try {
    return new WebAssembly.Instance(new WebAssembly.Module(bytes), imports);
  } catch (error) {
    // Before version 115, Chromium's main thread refuses a module of over 4 KB in this way.
    if (error instanceof RangeError) return WebAssembly.instantiate(bytes, imports);
    throw error;
  }
};
