// The module as the default entry carries it: inside the script.
import spelling from 'texel:wasm';

import type {Instantiate} from './module.js';

function wasmBytes(): Uint8Array<ArrayBuffer> {
  const {first, digits, singles, byFrequency, length, text} = spelling;
  const bytes = new Uint8Array(length);
  for (let i = 0, at = 0; i < length; i++) {
    let rank = text.charCodeAt(at++) - first;
    if (rank >= singles) rank = singles + (rank - singles) * digits + text.charCodeAt(at++) - first;
    bytes[i] = byFrequency[rank];
  }
  return bytes;
}

export const instantiateEmbedded: Instantiate = (imports, edit) => {
  const bytes = wasmBytes();
  edit?.(bytes.buffer);
  try {
    const module = new WebAssembly.Module(bytes);
    return {module, instance: new WebAssembly.Instance(module, imports)};
  } catch (error) {
    // Before version 115, Chromium's main thread refuses a module of over 4 KB in this way.
    if (error instanceof RangeError) return WebAssembly.instantiate(bytes, imports);
    throw error;
  }
};
