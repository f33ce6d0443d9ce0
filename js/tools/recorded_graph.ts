// The graph that a function records from placeholders, which one call into the module makes again.
import {engine} from '@tensorflow/tfjs-core';
import type {Tensor, TensorInfo} from '@tensorflow/tfjs-core';

import {Capturing, checked} from '../module/bindings.js';
import type {Recording} from '../module/bindings.js';
import {signatureOf} from './containers.js';
import type {EngineBackend} from '../backend/engine_backend.js';
import {GpuBackend} from '../backend/gpu_backend.js';
import {Message} from '../module/message.js';

const CULPRIT = 'capture';

export function placeholderLike(backend: EngineBackend, {shape, dtype}: TensorInfo): Tensor {
  const message = new Message();
  message.addAttribute('shape', shape);
  message.addAttribute('dtype', dtype);
  const handle = checked(backend.session.makePlaceholder(message.post()), CULPRIT);
  return engine().makeTensorFromTensorInfo(backend.wrap(handle, shape, dtype), backend);
}

/** Recordings hold for as long as this stays the same: until the backend or its context changes. */
export function placeOf(backend: EngineBackend): string {
  // This is what notices a lost context.
  backend.prepare();
  return signatureOf([backend, backend instanceof GpuBackend && backend.context.generation]);
}

/** Runs `work` while the engine keeps what it records for a `RecordedGraph`. */
export function whileCapturing<T>(backend: EngineBackend, kind: Capturing, work: () => T): T {
  backend.isCapturing = true;
  checked(backend.session.setCapturing(kind));
  try {
    return work();
  } finally {
    backend.isCapturing = false;
    checked(backend.session.setCapturing(Capturing.Nothing));
  }
}

export class RecordedGraph {
  /** The places of the parameters that the results depend on. */
  readonly usedParameters: number[];
  private readonly recording: Recording;
  private readonly letGo: () => void;

  constructor(
    private readonly backend: EngineBackend,
    parameters: Tensor[],
    results: Tensor[],
  ) {
    if (results.some(({dtype}) => dtype === 'string')) {
      throw new Error('capture: the function must not return string tensors');
    }
    const message = new Message();
    for (const tensor of parameters) backend.addTensor(message, 'parameters', tensor, CULPRIT);
    for (const tensor of results) backend.addTensor(message, 'results', tensor, CULPRIT);
    backend.prepare();
    this.recording = checked(backend.session.record(message.post()), CULPRIT);
    this.usedParameters = this.recording.usedParameters();
    this.letGo = backend.retain();
  }

  /** Takes an argument for each used parameter. */
  replay(args: Tensor[]): Tensor[] {
    const {backend} = this;
    const message = new Message();
    for (const tensor of args) backend.addTensor(message, 'arguments', tensor, CULPRIT);
    backend.prepare();
    const reply = checked(backend.session.replay(this.recording, message.post()), CULPRIT);
    void backend.workOn();
    return backend
      .outputsOf(reply, message)
      .map((info) => engine().makeTensorFromTensorInfo(info, backend));
  }

  dispose(): void {
    this.backend.prepareRelease();
    this.recording.delete();
    this.letGo();
  }
}
