import {backend as currentBackend} from '@tensorflow/tfjs-core';

import {expectFunction, expectOptions} from '../arguments.js';
import {checked} from '../module/bindings.js';
import {GpuBackend} from '../backend/gpu_backend.js';
import {runAndFlush} from './run_and_flush.js';

/** Gets the number of steps that are done, such as programs that are ready, and the number of all. */
export type Progress = (done: number, total: number) => void;

/** Queues the programs that `fn` needs, and gives their number. */
async function rehearse(backend: GpuBackend, fn: () => unknown): Promise<number> {
  const {context} = backend;
  let total: number;
  backend.flush();
  checked(context.gpu.beginRehearsal());
  try {
    await runAndFlush(backend, fn);
  } finally {
    context.makeCurrent();
    total = checked(context.gpu.endRehearsal());
  }
  return total;
}

let lastTurn: Promise<unknown> = Promise.resolve();

/** A rehearsal is a state of the context, so those who hold one take turns. */
export function inTurn<T>(task: () => Promise<T>): Promise<T> {
  const result = lastTurn.then(task);
  lastTurn = result.catch(() => {});
  return result;
}

/**
 * Builds every program that `fn` needs, without computing its results, so that its first real run
 * is quick and on the GPU. The tensors that `fn` makes are disposed, and variables keep their
 * values. On another backend it does nothing.
 */
export async function warmUp(
  fn: () => unknown,
  options: {onProgress?: Progress} = {},
): Promise<void> {
  expectFunction('warmUp', fn);
  expectOptions('warmUp', options, {onProgress: 'function'});
  const backend = currentBackend();
  const {onProgress} = options;
  return inTurn(async () => {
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
}
