// One call of a model, recorded so that a replay gives the very graph that the call would.
import {engine, getBackend, getKernel, tidy} from '@tensorflow/tfjs-core';
import type {KernelFunc, Tensor} from '@tensorflow/tfjs-core';

import {Capturing} from '../module/bindings.js';
import {mapTensors, tensorsIn} from './containers.js';
import type {EngineBackend} from '../backend/engine_backend.js';
import type {Entry} from '../backend/entry.js';
import {intercept} from '../intercept.js';
import {kernelConfigs} from '../backend/kernels.js';
import {Snapshot} from './model_survey.js';
import type {Surveyor} from './model_survey.js';
import {RecordedGraph, placeholderLike, whileCapturing} from './recorded_graph.js';

const OWN_KERNELS = new Set(kernelConfigs.map(({kernelFunc}) => kernelFunc));

const kernelNamed = (name: string): KernelFunc => getKernel(name, getBackend())?.kernelFunc;

export class ModelTrace<Model> {
  private readonly snapshot = new Snapshot();
  private readonly weights: Entry[];
  private readonly kernels = new Map<string, KernelFunc>();
  /** None if the call cannot be replayed. */
  private graph: RecordedGraph | undefined;
  /** The call's result, whose tensors are disposed and only mark their places. */
  private template: unknown;

  /** `onOutdated` is called when a weight is disposed or replaced, since the graph holds them all. */
  constructor(
    private readonly backend: EngineBackend,
    model: Model,
    surveyor: Surveyor<Model>,
    call: (args: unknown[]) => unknown,
    args: unknown[],
    private readonly onOutdated: () => void,
  ) {
    try {
      if (surveyor.survey(model, new Snapshot())) {
        whileCapturing(backend, Capturing.Model, () => tidy(() => this.record(call, args)));
      }
    } catch {
      // It reads a value on the way, or else the plain call meets this error too.
    }
    // A call may set fields of its own, so this comes last.
    surveyor.survey(model, this.snapshot);
    const weights = surveyor.weightsOf(model);
    for (const weight of weights) this.snapshot.add(weight, ['dataId', 'isDisposedInternal']);
    this.weights = weights
      .filter(({dataId}) => backend.has(dataId))
      .map(({dataId}) => backend.entryOf(dataId));
    for (const entry of this.weights) entry.addDependent(onOutdated);
  }

  /** Whether a call would now do something else. */
  get isOutdated(): boolean {
    if (!this.graph) return false;
    for (const [name, kernel] of this.kernels) if (kernelNamed(name) !== kernel) return true;
    return !this.snapshot.holds || this.weights.some(({isEdited}) => isEdited);
  }

  /** Gives nothing if the call cannot be replayed. */
  replay(args: unknown[]): unknown {
    const {graph} = this;
    if (!graph) return undefined;
    const values = tensorsIn(args);
    const outputs = graph.replay(graph.usedParameters.map((place) => values[place]));
    return mapTensors(this.template, () => outputs.shift());
  }

  dispose(): void {
    for (const entry of this.weights) entry.removeDependent(this.onOutdated);
    this.graph?.dispose();
  }

  private record(call: (args: unknown[]) => unknown, args: unknown[]): void {
    const {backend} = this;
    const given = mapTensors(args, (tensor) => placeholderLike(backend, tensor));
    const parameters = tensorsIn(given);
    const refuse = (): never => {
      throw new Error('a replay could not do this');
    };
    const stops = [
      // Every unseeded random op of tfjs takes its seed from here.
      intercept(Math, 'random', refuse),
      intercept(engine(), 'runKernel', (proceed, [name]) => {
        const kernel = kernelNamed(name as string);
        this.kernels.set(name as string, kernel);
        return OWN_KERNELS.has(kernel) ? proceed() : refuse();
      }),
    ];
    try {
      this.template = call(given);
    } finally {
      for (const stop of stops) stop();
    }
    // A replay gives new tensors, each with data of its own.
    const results = tensorsIn(this.template);
    const isOwn = (result: Tensor, place: number): boolean =>
      result.id > Math.max(...parameters.map(({id}) => id)) &&
      results.indexOf(result) === place &&
      backend.refCount(result.dataId) === 1;
    if (results.every(isOwn)) this.graph = new RecordedGraph(backend, parameters, results);
  }
}
