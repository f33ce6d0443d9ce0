// The C++ kernel registry, as the shim sees it.
import type {TensorInfo} from '@tensorflow/tfjs-core';

import type {KernelEntry} from './bindings.js';
import type {CpuBackend} from './cpu_backend.js';
import {wasm} from './module.js';

let table: KernelEntry[] | undefined;

/** A kernel's number is its place here. */
export function kernelTable(): KernelEntry[] {
  return (table ??= wasm().kernelTable());
}

/** Runs a kernel by name, past tfjs's engine: the caller owns the outputs. */
export function runKernel(
  backend: CpuBackend,
  name: string,
  inputs: object,
  attributes?: object,
): TensorInfo[] {
  return backend.runKernel(
    kernelTable().findIndex((entry) => entry.name === name),
    name,
    inputs,
    attributes,
  );
}
