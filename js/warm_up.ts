import {backend as currentBackend} from '@tensorflow/tfjs-core';

import {checked} from './bindings.js';
import type {Context} from './context.js';
import {poll} from './fence.js';
import {GpuBackend} from './gpu_backend.js';
import {runAndFlush} from './run_and_flush.js';

/** Gets the number of programs that are linked, and the number of all. */
export type Progress = (done: number, total: number) => void;

/** Links the programs of the last rehearsal, without ever holding the page up for more than one. */
export async function linkRehearsed(
  context: Context,
  total: number,
  onProgress?: Progress,
): Promise<void> {
  const {gl, gpu} = context;
  const inContext = <T>(call: () => T): T => {
    context.makeCurrent();
    return checked(call());
  };
  const isParallel = gl.getExtension('KHR_parallel_shader_compile') !== null;
  for (let i = 0; isParallel && i < total; i++) inContext(() => gpu.startLinking(i));
  onProgress?.(0, total);
  for (let i = 0; i < total; i++) {
    inContext(() => gpu.startLinking(i));
    gl.flush();
    await poll(gl, () => inContext(() => gpu.isLinked(i)));
    onProgress?.(i + 1, total);
  }
}

/** A rehearsal is a state of the context, so warm-ups take turns. */
let lastWarmUp: Promise<unknown> = Promise.resolve();

/**
 * Links every program that `fn` needs, without drawing, so that its first real run is quick. The
 * tensors that `fn` makes are disposed. On another backend it does nothing.
 */
export function warmUp(
  fn: () => unknown,
  options: Progress | {onProgress?: Progress} = {},
): Promise<void> {
  const backend = currentBackend();
  const onProgress = typeof options === 'function' ? options : options.onProgress;
  const done = lastWarmUp.then(async () => {
    if (typeof fn !== 'function') throw new Error(`warmUp: expected a function, not ${typeof fn}`);
    if (!(backend instanceof GpuBackend)) return;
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
    await linkRehearsed(context, total, onProgress);
  });
  lastWarmUp = done.catch(() => {});
  return done;
}
