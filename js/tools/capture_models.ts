import {Variable, backend as currentBackend, engine, env} from '@tensorflow/tfjs-core';

import {expectArgument} from '../arguments.js';
import {identityOf, signatureOf, tensorsIn} from './containers.js';
import {EngineBackend} from '../backend/engine_backend.js';
import {placeOf} from './recorded_graph.js';
import {graphSurveyor, layersSurveyor} from './model_survey.js';
import type {Surveyor} from './model_survey.js';
import {ModelTrace} from './model_trace.js';

/** Past this many kinds of call, of all models together, the one unused for longest is forgotten. */
const MAX_CALLS = 64;

export interface ModelClasses {
  GraphModel?: {prototype: object};
  LayersModel?: {prototype: object};
}

type Method = (this: object, ...args: unknown[]) => unknown;

/** Whether something needs to see each kernel, or each tensor on the way. */
function isWatched(backend: EngineBackend): boolean {
  const {DEBUG, KEEP_INTERMEDIATE_TENSORS} = env().getFlags();
  const {gradientDepth, profiling} = engine().state;
  return Boolean(
    backend.isCapturing || gradientDepth > 0 || profiling || DEBUG || KEEP_INTERMEDIATE_TENSORS,
  );
}

/** The calls that have been seen, by their models, methods and arguments' shapes. */
class Calls {
  /** Until a call is repeated with the same weights, only the signature of those is noted. */
  private readonly known = new Map<string, ModelTrace<never> | string>();
  private place = '';

  /** Gives the call's result, or nothing if it is not replayed. `method` must be synchronous. */
  replay(model: never, surveyor: Surveyor<never>, method: Method, args: unknown[]): unknown {
    const backend = engine().backendName ? currentBackend() : undefined;
    if (!(backend instanceof EngineBackend)) return void this.forgetAll();
    const isOdd = tensorsIn(args).some((tensor) => tensor.isDisposed || tensor instanceof Variable);
    if (isOdd || isWatched(backend)) return undefined;
    const place = placeOf(backend);
    if (place !== this.place) this.forgetAll();
    this.place = place;

    const key = signatureOf([model, method, args]);
    let known = this.known.get(key);
    if (!(known instanceof ModelTrace) || known.isOutdated) {
      this.forget(key);
      const weights = surveyor
        .weightsOf(model)
        .map(({dataId}) => identityOf(dataId))
        .join();
      const call = (given: unknown[]): unknown => method.apply(model, given);
      known =
        known === weights
          ? new ModelTrace(backend, model, surveyor, call, args, () => this.forget(key))
          : weights;
    }
    this.known.delete(key);
    this.known.set(key, known);
    if (this.known.size > MAX_CALLS) this.forget(this.known.keys().next().value as string);
    return known instanceof ModelTrace ? known.replay(args) : undefined;
  }

  forgetAll(): void {
    for (const key of this.known.keys()) this.forget(key);
  }

  private forget(key: string): void {
    const known = this.known.get(key);
    this.known.delete(key);
    if (known instanceof ModelTrace) known.dispose();
  }
}

/**
 * From now on the models of these classes are replayed where that gives just what running them
 * would, inside libraries too. `captureModels(tf)` takes both from the union package. Gives the
 * function that undoes it.
 */
export function captureModels(classes: ModelClasses): () => void {
  const {GraphModel, LayersModel} = classes ?? {};
  const given = [GraphModel, LayersModel].filter(Boolean);
  const areClasses = given.every((each) => each?.prototype && 'execute' in each.prototype);
  const expected = "tfjs's classes, as in {GraphModel, LayersModel}";
  expectArgument(given.length > 0 && areClasses, 'captureModels', expected, classes);
  let calls: Calls | undefined = new Calls();
  const undoers: Array<() => void> = [];

  /** `recorded` is the method that does the same at once. */
  function patch(owner: object, surveyor: Surveyor<never>, name: string, recorded: Method): void {
    const methods = owner as Record<string, Method>;
    const original = methods[name];
    const patched: Method = function (...args) {
      let result: unknown;
      try {
        result = calls?.replay(this as never, surveyor, recorded, args);
      } catch {
        // The plain call has the last word, and the right error.
      }
      if (result === undefined) return original.apply(this, args);
      return original === recorded ? result : Promise.resolve(result);
    };
    methods[name] = patched;
    // If another wrapper has been put around this one, it stays, and does nothing.
    undoers.push(() => methods[name] === patched && (methods[name] = original));
  }

  if (GraphModel) {
    // `predict` and `predictAsync` call these.
    const {execute} = GraphModel.prototype as Record<string, Method>;
    for (const name of ['execute', 'executeAsync']) {
      patch(GraphModel.prototype, graphSurveyor, name, execute);
    }
  }
  if (LayersModel) {
    const methods = LayersModel.prototype as Record<string, Method>;
    for (const name of ['predict', 'predictOnBatch', 'execute']) {
      patch(methods, layersSurveyor, name, methods[name]);
    }
  }
  return () => {
    for (const undo of undoers.splice(0)) undo();
    calls?.forgetAll();
    calls = undefined;
  };
}
