import {backend as currentBackend} from '@tensorflow/tfjs-core';

import {checked} from '../module/bindings.js';
import {GpuBackend} from '../backend/gpu_backend.js';
import {runAndFlush} from './run_and_flush.js';
import {keepingVariables} from './variables.js';

/** Gets the number of programs that are ready, and the number of all. */
export type Progress = (done: number, total: number) => void;

/** Queues the programs that `fn` needs, and gives their number. */
async function rehearse(backend: GpuBackend, fn: () => unknown): Promise<number> {
  const {context} = backend;
  let total: number;
  backend.flush();
  checked(context.gpu.beginRehearsal());
  try {
    await keepingVariables(backend, () => runAndFlush(backend, fn));
  } finally {
    context.makeCurrent();
    total = checked(context.gpu.endRehearsal());
  }
  return total;
}

/** A rehearsal is a state of the context, so warm-ups take turns. */
let lastWarmUp: Promise<unknown> = Promise.resolve();

/**
 * Builds every program that `fn` needs, without computing its results, so that its first real run
 * is quick and on the GPU. The tensors that `fn` makes are disposed, and variables keep their
 * values. On another backend it does nothing.
 */
export function warmUp(fn: () => unknown, options: {onProgress?: Progress} = {}): Promise<void> {
  const backend = currentBackend();
  const {onProgress} = options;
  const warmedUp = lastWarmUp.then(async () => {
    if (typeof fn !== 'function') throw new Error(`warmUp: expected a function, not ${typeof fn}`);
    if (!(backend instanceof GpuBackend)) return;
    backend.prepare();
    const {builder} = backend.context;
    // The self-test comes first, since plans depend on what it finds.
    await builder.finish();
    // If it has failed, stock may have taken over.
    if (backend !== currentBackend()) return;
    const total = await rehearse(backend, fn);
    let done = 0;
    onProgress?.(done, total);
    await builder.finish((left) => {
      while (done < total - left) {
        done++;
        onProgress?.(done, total);
      }
    });
  });
  lastWarmUp = warmedUp.catch(() => {});
  return warmedUp;
}
