import type {KernelConfig, KernelFunc} from '@tensorflow/tfjs-core';

import type {EngineBackend} from './engine_backend.js';
import {draw, fromPixels} from './pixels.js';
import {kernelTable} from './registry.js';

const DOM_KERNELS: Partial<Record<string, KernelFunc>> = {Draw: draw, FromPixels: fromPixels};

function kernelFuncOf(number: number): KernelFunc {
  const {name, returnsList} = kernelTable[number];
  return ({inputs, attrs, backend}) => {
    const outputs = (backend as EngineBackend).runKernel(number, name, inputs, attrs);
    return returnsList ? outputs : outputs[0];
  };
}

/** The kernels of `texel`. They serve any instance of either backend, under any name. */
export const kernelConfigs: KernelConfig[] = kernelTable.map(({name}, number) => ({
  kernelName: name,
  backendName: 'texel',
  kernelFunc: DOM_KERNELS[name] ?? kernelFuncOf(number),
}));
