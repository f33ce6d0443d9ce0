import {backend as currentBackend, engine, tidy} from '@tensorflow/tfjs-core';
import type {TensorContainer} from '@tensorflow/tfjs-core';

import {expectFunction} from '../arguments.js';
import {signatureOf} from './containers.js';
import {EngineBackend} from '../backend/engine_backend.js';
import {placeOf} from './recorded_graph.js';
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
export function capture<Args extends unknown[], Result>(
  fn: (...args: Args) => Result,
): Captured<Args, Result> {
  expectFunction('capture', fn);
  const traces = new Map<string, Trace<Result>>();
  /** The recordings in whose place `fn` is simply called. */
  const unreplayable = new WeakSet<Trace<Result>>();
  /** The recordings that have the only copy of a tensor that `fn` uses. */
  const soleKeepers = new WeakSet<Trace<Result>>();
  let hasWarned = false;
  let recordedOn = '';
  let isDisposed = false;

  function forget(): void {
    for (const trace of traces.values()) trace.dispose();
    traces.clear();
  }

  /** Takes the place of `old`, whose signature it has. */
  function record(backend: EngineBackend, args: Args, old?: Trace<Result>): Trace<Result> {
    const trace = new Trace(backend, (given) => fn(...(given as Args)), args);
    old?.dispose();
    // Once is no obstacle: a first call may build layers, with random weights.
    const {obstacle} = trace.assumptions;
    if (!obstacle || !old?.assumptions.obstacle) return trace;
    unreplayable.add(trace);
    if (!hasWarned) console.warn(`capture: the function is not replayed, since it ${obstacle}.`);
    hasWarned = true;
    return trace;
  }

  function renew(backend: EngineBackend, args: Args, known?: Trace<Result>): Trace<Result> {
    if (!known || known.isOutdated) return record(backend, args, known);
    if (!known.assumptions.hasLostTensor) return known;
    try {
      return record(backend, args, known);
    } catch (error) {
      if (!/disposed/.test(String(error))) throw error;
      // The tensor was not replaced, and the recording still has its values.
      known.assumptions.forgetDisposed();
      soleKeepers.add(known);
      return known;
    }
  }

  const call = (args: Args): Result => tidy(() => fn(...args) as TensorContainer) as Result;

  /** On another backend, as when stock has taken over, a recording still has what `fn` has lost. */
  function callElsewhere(args: Args): Result {
    try {
      return call(args);
    } catch (error) {
      const known = traces.get(signatureOf(args));
      const hasLostTensor = known && (soleKeepers.has(known) || known.assumptions.hasLostTensor);
      // The call may have made some of its assignments, which a replay would make again.
      if (!hasLostTensor || known.isOutdated || known.assignsVariables) throw error;
      return known.replay(args);
    }
  }

  function captured(...args: Args): Result {
    if (isDisposed) throw new Error('capture: this function has been disposed');
    const backend = currentBackend();
    // A gradient tape, or an outer capture, has to see each kernel.
    if (engine().isTapeOn()) return call(args);
    if (!(backend instanceof EngineBackend)) return callElsewhere(args);
    if (backend.isCapturing) return call(args);
    const place = placeOf(backend);
    if (place !== recordedOn) forget();
    recordedOn = place;

    const signature = signatureOf(args);
    const known = traces.get(signature);
    if (known && unreplayable.has(known)) return call(args);
    const trace = renew(backend, args, known);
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
