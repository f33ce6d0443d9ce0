import {util} from '@tensorflow/tfjs-core';
import type {BackendTimingInfo} from '@tensorflow/tfjs-core';

import {EngineBackend} from './engine_backend.js';

/** The `texel-cpu` backend: the engine with no GPU, which computes everything in WebAssembly. */
export class CpuBackend extends EngineBackend {
  constructor() {
    super(null);
  }

  override async time(f: () => void): Promise<BackendTimingInfo> {
    this.flush();
    const start = util.now();
    this.computeAllOf(f);
    return {kernelMs: util.now() - start};
  }
}
