import {engine, getKernel, registerBackend, registerKernel} from '@tensorflow/tfjs-core';

import {mayHaveWebGL2} from './gl/canvas.js';
import {CpuBackend} from './backend/cpu_backend.js';
import {registerFlags} from './flags.js';
import {GpuBackend} from './backend/gpu_backend.js';
import {kernelConfigs} from './backend/kernels.js';
import {instantiateWith, withModule} from './module/module.js';
import type {Instantiate} from './module/module.js';

/** Adds the cure to tfjs's error for a kernel that was registered only under stock's name. */
function explainMissingKernels(): void {
  const tfEngine = engine();
  const {runKernel} = tfEngine;
  // Every op of every backend passes here, so this allocates nothing, unlike `intercept`.
  tfEngine.runKernel = (name, inputs, attributes) => {
    try {
      return runKernel.call(tfEngine, name, inputs, attributes) as never;
    } catch (error) {
      const {backendName, registry} = engine();
      const isOnlyForStock = !getKernel(name, backendName) && getKernel(name, 'webgl');
      if (!isOnlyForStock || !(registry[backendName] instanceof GpuBackend)) throw error;
      throw new Error(
        `Kernel '${name}' not registered for backend '${backendName}', but for 'webgl'. To give ` +
          `Texel that name, import 'tfjs-backend-texel/webgl', or call tf.texel.replaceWebGL().`,
      );
    }
  };
}

/** Registers `texel` and `texel-cpu`. Nothing is compiled until one of them starts. */
export function registerBackends(instantiate: Instantiate, Backend: new () => GpuBackend): void {
  instantiateWith(instantiate);
  registerFlags();
  explainMissingKernels();
  // `texel` ranks between stock webgl and webgpu, and `texel-cpu` between cpu and wasm.
  // tfjs logs a stack for each backend that fails, so `texel` comes last where it is sure to.
  registerBackend('texel', () => withModule(() => new Backend()), mayHaveWebGL2() ? 2.5 : -1);
  registerBackend('texel-cpu', () => withModule(() => new CpuBackend()), 1.5);
  for (const config of kernelConfigs) {
    registerKernel(config);
    registerKernel({...config, backendName: 'texel-cpu'});
  }
}
