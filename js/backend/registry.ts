// The C++ kernel registry, as the shim sees it.
import type {TensorInfo} from '@tensorflow/tfjs-core';
import table from 'texel:kernels';

import type {EngineBackend} from './engine_backend.js';

/** A kernel's number is its place here. */
export const kernelTable: ReadonlyArray<{name: string; returnsList: boolean}> = table.map(
  ([name, returnsList = false]) => ({name, returnsList}),
);

/** Runs a kernel by name, past tfjs's engine: the caller owns the outputs. */
export function runKernel(
  backend: EngineBackend,
  name: string,
  inputs: object,
  attributes?: object,
): TensorInfo[] {
  const number = kernelTable.findIndex((entry) => entry.name === name);
  return backend.runKernel(number, name, inputs, attributes);
}
