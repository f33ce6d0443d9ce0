import {engine, scalar, tidy} from '@tensorflow/tfjs-core';
import type {TensorContainer} from '@tensorflow/tfjs-core';

import {tensorsIn} from './containers.js';
import type {GpuBackend} from '../backend/gpu_backend.js';
import {keepingVariables} from './variables.js';

async function runInScope(backend: GpuBackend, fn: () => unknown): Promise<void> {
  const firstId = tidy(() => scalar(0).id);
  let returned: unknown;
  engine().startScope();
  try {
    returned = fn();
  } finally {
    // An async function is not done with its tensors yet, and cleans up after itself.
    const kept = returned instanceof Promise ? engine().state.activeScope.track : returned;
    engine().endScope(kept as TensorContainer);
  }
  const results = tensorsIn(returned instanceof Promise ? await returned : returned);
  try {
    for (const result of results) backend.flush(result);
    backend.flush();
  } finally {
    for (const result of results) {
      if (result.id > firstId && !result.kept && !('assign' in result)) result.dispose();
    }
  }
}

/**
 * Runs `fn` and plans its results as reading them would. Then it disposes the tensors that `fn`
 * made, and undoes its assignments to variables.
 */
export function runAndFlush(backend: GpuBackend, fn: () => unknown): Promise<void> {
  return keepingVariables(backend, () => runInScope(backend, fn));
}
