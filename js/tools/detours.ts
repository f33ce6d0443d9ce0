// What keeps a function from being one run of draws: kernels on the host, and early starts.
import {engine} from '@tensorflow/tfjs-core';
import type {TensorInfo} from '@tensorflow/tfjs-core';

import type {EngineBackend} from '../backend/engine_backend.js';
import {intercept} from '../intercept.js';
import {wasm} from '../module/module.js';

export interface HostKernel {
  kernel: string;
  reason: string;
}

/** A place where the work so far had to be computed, so that nothing is fused across it. */
export interface Cut {
  /** How many of the passes came before it ended. */
  afterPasses: number;
  reason: string;
}

const hasStrings = (inputs: object): boolean =>
  (Object.values(inputs).flat() as Array<TensorInfo | null>).some((x) => x?.dtype === 'string');

/** Lists a backend's detours until `stop` is called. */
export function watchDetours(
  backend: EngineBackend,
  countPasses: () => number,
): {hostKernels: HostKernel[]; cuts: Cut[]; stop(): void} {
  const hostKernels: HostKernel[] = [];
  const cuts: Cut[] = [];
  const table = wasm().kernelTable();
  function cutting<T>(reason: string, work: () => T): T {
    const before = countPasses();
    const result = work();
    if (countPasses() > before) cuts.push({afterPasses: countPasses(), reason});
    return result;
  }
  const stops = [
    intercept(backend, 'read', (proceed) => cutting('data() reads a value', proceed)),
    intercept(backend, 'readSync', (proceed) => cutting('dataSync() reads a value', proceed)),
    intercept(backend, 'runKernel', (proceed, args) => {
      const [number, kernel, inputs] = args as Parameters<EngineBackend['runKernel']>;
      const isForHost = table[number].runsOnHost || hasStrings(inputs);
      const isTaping = engine().state.gradientDepth > 0;
      const before = backend.session.kernelsOnHost();
      const cause = isTaping ? 'a gradient tape opens' : 'too much work or memory is waiting';
      const outputs = cutting(
        isForHost ? `${kernel} reads its inputs` : `${cause}, at ${kernel}`,
        proceed,
      );
      if (isForHost) {
        hostKernels.push({
          kernel,
          reason: hasStrings(inputs) ? 'it takes strings' : 'it is a host kernel',
        });
      } else if (backend.session.kernelsOnHost() > before) {
        hostKernels.push({kernel, reason: 'its inputs are small, and on the host'});
      }
      return outputs;
    }),
  ];
  return {hostKernels, cuts, stop: () => stops.forEach((stop) => stop())};
}
