import {backend as currentBackend, engine, tidy} from '@tensorflow/tfjs-core';
import type {TensorContainer} from '@tensorflow/tfjs-core';

import {signatureOf} from './containers.js';
import {EngineBackend} from './engine_backend.js';
import {GpuBackend} from './gpu_backend.js';
import {Trace} from './trace.js';

/** Past this many sets of shapes, the one unused for longest is recorded anew if it comes again. */
const MAX_TRACES = 32;

export interface Captured<Args extends unknown[], Result> {
  (...args: Args): Result;
  /** Frees the recordings, and the tensors that only they keep alive. */
  dispose(): void;
}

/**
 * Gives a function with the same results as `fn`. Its first call for given shapes and dtypes records
 * what `fn` does; later calls replay that without running `fn`. See docs/api.md for what is frozen.
 */
export function capture<Args extends unknown[], Result extends TensorContainer>(
  fn: (...args: Args) => Result,
): Captured<Args, Result> {
  if (typeof fn !== 'function') throw new Error(`capture: expected a function, not ${typeof fn}`);
  const traces = new Map<string, Trace<Result>>();
  let recordedOn = '';
  let isDisposed = false;

  function forget(): void {
    for (const trace of traces.values()) trace.dispose();
    traces.clear();
  }

  function captured(...args: Args): Result {
    if (isDisposed) throw new Error('capture: this function has been disposed');
    const backend = currentBackend();
    // A gradient tape, or an outer capture, has to see each kernel.
    if (!(backend instanceof EngineBackend) || backend.isCapturing || engine().isTapeOn()) {
      return tidy(() => fn(...args));
    }
    backend.prepare();
    const place = signatureOf([
      backend,
      backend instanceof GpuBackend && backend.context.generation,
    ]);
    if (place !== recordedOn) forget();
    recordedOn = place;

    const signature = signatureOf(args);
    const trace =
      traces.get(signature) ?? new Trace(backend, (given) => fn(...(given as Args)), args);
    traces.delete(signature);
    traces.set(signature, trace);
    if (traces.size > MAX_TRACES) {
      const [[oldest, unused]] = traces;
      unused.dispose();
      traces.delete(oldest);
    }
    return trace.replay(args);
  }

  function dispose(): void {
    forget();
    isDisposed = true;
  }
  return Object.assign(captured, {dispose});
}
