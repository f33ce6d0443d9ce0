import {clone, engine, keep, scalar, tidy} from '@tensorflow/tfjs-core';
import type {Tensor, Variable} from '@tensorflow/tfjs-core';

import type {GpuBackend} from '../backend/gpu_backend.js';
import {intercept} from '../intercept.js';

/** All copies of tfjs-core in a page share the first one's engine, and so its class of variables. */
function variablePrototype(): Variable {
  // With no name, it would take a number from the app's variables.
  const sample = tidy(() => scalar(0).variable(false, 'texel/sample'));
  sample.dispose();
  return Object.getPrototypeOf(sample) as Variable;
}

/** Runs `work`, and then undoes its assignments to variables. */
export async function keepingVariables(
  backend: GpuBackend,
  work: () => Promise<void>,
): Promise<void> {
  const older = new Set(Object.values(engine().registeredVariables));
  const originals = new Map<Variable, Tensor>();
  const stop = intercept(variablePrototype(), 'assign', (proceed, [value], variable) => {
    // A model that is loaded meanwhile has to keep its weights.
    const isLoading =
      !older.has(variable) && backend.entryOf((value as Tensor).dataId).handle === 0;
    // While a function is captured, variables hold placeholders. Its replay assigns the values.
    const isReal = !isLoading && !backend.isCapturing;
    if (isReal && !originals.has(variable)) originals.set(variable, keep(clone(variable)));
    proceed();
  });
  try {
    await work();
  } finally {
    stop();
    for (const [variable, original] of originals) {
      if (!variable.isDisposed) variable.assign(original);
      original.dispose();
    }
  }
}
