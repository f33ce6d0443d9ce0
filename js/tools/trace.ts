// Recording a function once, and replaying it in one crossing into the module.
import {FromPixels, Variable, engine, keep, tidy} from '@tensorflow/tfjs-core';
import type {Tensor, TensorInfo} from '@tensorflow/tfjs-core';

import {Assumptions} from './assumptions.js';
import {Capturing} from '../module/bindings.js';
import {mapTensors, tensorsIn, valuesIn} from './containers.js';
import type {EngineBackend} from '../backend/engine_backend.js';
import {intercept} from '../intercept.js';
import {RecordedGraph, placeholderLike, whileCapturing} from './recorded_graph.js';

interface StandIn {
  variable: Variable;
  placeholder: Tensor;
  original: TensorInfo['dataId'];
}

/** Runs `work` while each variable, even one that `work` makes, holds a placeholder for its value. */
function withStandIns<T>(backend: EngineBackend, work: (standIns: StandIn[]) => T): T {
  const standIns: StandIn[] = [];
  const standIn = (variable: Variable): Variable => {
    if (variable.dtype === 'string') return variable;
    // An inner scope of the function may be where the variable is made.
    const placeholder = keep(placeholderLike(backend, variable));
    standIns.push({variable, placeholder, original: variable.dataId});
    variable.dataId = placeholder.dataId;
    engine().incRef(variable, backend);
    return variable;
  };
  const stop = intercept(engine(), 'makeVariable', (proceed) => standIn(proceed() as Variable));
  try {
    Object.values(engine().registeredVariables).forEach(standIn);
    return work(standIns);
  } finally {
    stop();
    for (const {variable, placeholder, original} of standIns) {
      if (!variable.isDisposed) engine().disposeTensor(variable);
      variable.dataId = original;
      if (variable.isDisposed) engine().disposeTensor(variable);
      placeholder.dispose();
    }
  }
}

/** A picture that the function reads with `fromPixels`, and so each replay does too. */
class Picture {
  readonly placeholder: Tensor;
  private readonly size: string;
  /** As the function saw it, for the call that records. */
  private first: Tensor | undefined;

  constructor(
    backend: EngineBackend,
    private readonly source: Partial<HTMLVideoElement>,
    private readonly readNow: () => Tensor,
  ) {
    this.size = this.sizeNow();
    this.first = keep(readNow());
    this.placeholder = keep(placeholderLike(backend, this.first));
  }

  get isResized(): boolean {
    return this.sizeNow() !== this.size;
  }

  read(): Tensor {
    return this.first ?? this.readNow();
  }

  /** Frees what only the call that records needs. */
  release(): void {
    this.first?.dispose();
    this.first = undefined;
    this.placeholder.dispose();
  }

  private sizeNow(): string {
    const {videoWidth, videoHeight, width, height} = this.source;
    return [videoWidth ?? width, videoHeight ?? height].join();
  }
}

export class Trace<Result> {
  readonly assumptions = new Assumptions();
  private readonly pictures: Picture[] = [];
  private isFirstCall = true;
  private graph!: RecordedGraph;
  /** The function's result, whose tensors are disposed and only mark their places. */
  private template!: Result;
  /** For each parameter that matters, the argument's number, the variable or the picture. */
  private sources: Array<number | Variable | Picture> = [];
  private assigned: Variable[] = [];

  constructor(
    private readonly backend: EngineBackend,
    call: (args: unknown[]) => Result,
    args: unknown[],
  ) {
    try {
      whileCapturing(backend, Capturing.Function, () =>
        withStandIns(backend, (standIns) => tidy(() => this.record(call, args, standIns))),
      );
    } catch (error) {
      for (const picture of this.pictures) picture.release();
      throw error;
    }
  }

  /** Whether a replay would now differ from a call of the function. */
  get isOutdated(): boolean {
    const {obstacle, isRetuned} = this.assumptions;
    return obstacle !== undefined || isRetuned || this.pictures.some(({isResized}) => isResized);
  }

  get assignsVariables(): boolean {
    return this.assigned.length > 0;
  }

  replay(args: unknown[]): Result {
    let outputs: Tensor[];
    try {
      outputs = tidy(() => this.run(valuesIn(args)));
    } finally {
      for (const picture of this.pictures) picture.release();
    }
    for (const variable of this.assigned) {
      const value = outputs.shift() as Tensor;
      variable.assign(value);
      value.dispose();
    }
    if (this.isFirstCall) this.assumptions.forgetDisposed();
    else this.assumptions.countSteps();
    this.isFirstCall = false;
    return mapTensors(this.template, () => outputs.shift());
  }

  dispose(): void {
    this.graph.dispose();
  }

  private run(values: Tensor[]): Tensor[] {
    return this.graph.replay(
      this.sources.map((source) => {
        if (source instanceof Picture) return source.read();
        return typeof source === 'number' ? values[source] : source;
      }),
    );
  }

  /** Runs `work` while each picture that can change gives a placeholder. */
  private withPictures(work: () => Result): Result {
    const {assumptions} = this;
    const stop = intercept(engine(), 'runKernel', (proceed, [kernel, inputs]) => {
      if (kernel !== FromPixels) return proceed();
      const {pixels} = inputs as {pixels: object};
      // Reading an image paints it, which is none of the function's doing.
      const {obstacle} = assumptions;
      try {
        if (globalThis.ImageBitmap && pixels instanceof ImageBitmap) return proceed();
        const picture = new Picture(this.backend, pixels, proceed as () => Tensor);
        this.pictures.push(picture);
        return picture.placeholder.clone();
      } finally {
        assumptions.obstacle = obstacle;
      }
    });
    try {
      return assumptions.observe(work);
    } finally {
      stop();
    }
  }

  private record(call: (args: unknown[]) => Result, args: unknown[], standIns: StandIn[]): void {
    const {backend} = this;
    const given = mapTensors(args, (tensor) =>
      tensor instanceof Variable ? tensor : placeholderLike(backend, tensor),
    );
    // The function may dispose its arguments.
    const values = valuesIn(given).map((placeholder) => placeholder.clone());
    this.template = this.withPictures(() => call(given));
    if (this.template instanceof Promise) {
      throw new Error('capture: the function must not be async');
    }
    const alive = standIns.filter(({variable}) => !variable.isDisposed);
    this.assigned = alive
      .filter(({variable, placeholder}) => variable.dataId !== placeholder.dataId)
      .map(({variable}) => variable);

    const others = [...alive, ...this.pictures].map(({placeholder}) => placeholder);
    const results = [...this.assigned, ...tensorsIn(this.template)];
    this.graph = new RecordedGraph(backend, [...values, ...others], results);
    const sources = [...values.keys(), ...alive.map(({variable}) => variable), ...this.pictures];
    this.sources = this.graph.usedParameters.map((i) => sources[i]);
  }
}
