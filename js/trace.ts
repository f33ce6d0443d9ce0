// Recording a function once, and replaying it in one crossing into the module.
import {engine, tidy} from '@tensorflow/tfjs-core';
import type {Tensor, TensorInfo, Variable} from '@tensorflow/tfjs-core';

import {checked} from './bindings.js';
import type {Recording} from './bindings.js';
import {mapTensors, tensorsIn} from './containers.js';
import type {EngineBackend} from './engine_backend.js';
import {Message} from './message.js';

const CULPRIT = 'capture';

function placeholderLike(backend: EngineBackend, {shape, dtype}: TensorInfo): Tensor {
  const message = new Message();
  message.addAttribute('shape', shape);
  message.addAttribute('dtype', dtype);
  const handle = checked(backend.session.makePlaceholder(message.post()), CULPRIT);
  return engine().makeTensorFromTensorInfo(backend.wrap(handle, shape, dtype), backend);
}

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
    const placeholder = engine().keep(placeholderLike(backend, variable));
    standIns.push({variable, placeholder, original: variable.dataId});
    variable.dataId = placeholder.dataId;
    engine().incRef(variable, backend);
    return variable;
  };
  const {makeVariable} = engine();
  engine().makeVariable = (...args) => standIn(makeVariable.apply(engine(), args));
  try {
    Object.values(engine().registeredVariables).forEach(standIn);
    return work(standIns);
  } finally {
    engine().makeVariable = makeVariable;
    for (const {variable, placeholder, original} of standIns) {
      if (!variable.isDisposed) engine().disposeTensor(variable);
      variable.dataId = original;
      if (variable.isDisposed) engine().disposeTensor(variable);
      placeholder.dispose();
    }
  }
}

export class Trace<Result> {
  private recording!: Recording;
  /** The function's result, whose tensors are disposed and only mark their places. */
  private template!: Result;
  /** For each parameter that matters, the argument's number or the variable. */
  private sources: Array<number | Variable> = [];
  private assigned: Variable[] = [];
  private readonly letGo: () => void;

  constructor(
    private readonly backend: EngineBackend,
    call: (args: unknown[]) => Result,
    args: unknown[],
  ) {
    backend.isCapturing = true;
    checked(backend.session.setCapturing(true));
    try {
      withStandIns(backend, (standIns) => tidy(() => this.record(call, args, standIns)));
    } finally {
      backend.isCapturing = false;
      checked(backend.session.setCapturing(false));
    }
    this.letGo = backend.retain();
  }

  replay(args: unknown[]): Result {
    const {backend} = this;
    const tensors = tensorsIn(args);
    const message = new Message();
    for (const source of this.sources) {
      backend.addTensor(
        message,
        'arguments',
        typeof source === 'number' ? tensors[source] : source,
        CULPRIT,
      );
    }
    backend.prepare();
    const reply = checked(backend.session.replay(this.recording, message.post()), CULPRIT);
    const outputs = backend
      .outputsOf(reply, message)
      .map((info) => engine().makeTensorFromTensorInfo(info, backend));
    for (const variable of this.assigned) {
      const value = outputs.shift() as Tensor;
      variable.assign(value);
      value.dispose();
    }
    return mapTensors(this.template, () => outputs.shift());
  }

  dispose(): void {
    this.backend.prepareRelease();
    this.recording.delete();
    this.letGo();
  }

  private record(call: (args: unknown[]) => Result, args: unknown[], standIns: StandIn[]): void {
    const {backend} = this;
    const placeholders = mapTensors(args, (tensor) => placeholderLike(backend, tensor));
    // The function may dispose its arguments.
    const parameters = tensorsIn(placeholders).map((placeholder) => placeholder.clone());
    this.template = call(placeholders);
    if (this.template instanceof Promise) {
      throw new Error('capture: the function must not be async');
    }
    const alive = standIns.filter(({variable}) => !variable.isDisposed);
    this.assigned = alive
      .filter(({variable, placeholder}) => variable.dataId !== placeholder.dataId)
      .map(({variable}) => variable);

    const message = new Message();
    for (const parameter of [...parameters, ...alive.map(({placeholder}) => placeholder)]) {
      backend.addTensor(message, 'parameters', parameter, CULPRIT);
    }
    for (const result of [...this.assigned, ...tensorsIn(this.template)]) {
      if (result.dtype === 'string') {
        throw new Error('capture: the function must not return string tensors');
      }
      backend.addTensor(message, 'results', result, CULPRIT);
    }
    backend.prepare();
    this.recording = checked(backend.session.record(message.post()), CULPRIT);
    this.sources = this.recording
      .usedParameters()
      .map((i) => (i < parameters.length ? i : alive[i - parameters.length].variable));
  }
}
