import type {KernelConfig, KernelFunc} from '@tensorflow/tfjs-core';

import type {KernelEntry} from './bindings.js';
import type {CpuBackend} from './cpu_backend.js';
import {draw, fromPixels} from './pixels.js';
import {kernelTable} from './registry.js';

const DOM_KERNELS: Partial<Record<string, KernelFunc>> = {Draw: draw, FromPixels: fromPixels};

function kernelFuncOf({name, returnsList}: KernelEntry, number: number): KernelFunc {
  return ({inputs, attrs, backend}) => {
    const outputs = (backend as CpuBackend).runKernel(number, name, inputs, attrs);
    return returnsList ? outputs : outputs[0];
  };
}

function availableKernels(): KernelEntry[] {
  try {
    return kernelTable();
  } catch {
    // The import stays harmless: starting either backend reports the cause, and tfjs takes another.
    return [];
  }
}

/** The kernels of `texel`. They serve any instance of either backend, under any name. */
export const kernelConfigs: KernelConfig[] = availableKernels().map((entry, number) => ({
  kernelName: entry.name,
  backendName: 'texel',
  kernelFunc: DOM_KERNELS[entry.name] ?? kernelFuncOf(entry, number),
}));
