import {DataStorage, KernelBackend, engine, util} from '@tensorflow/tfjs-core';
import type {BackendTimingInfo, DataType, TensorInfo, TypedArray} from '@tensorflow/tfjs-core';

import {expectArgument} from '../arguments.js';
import {checked} from '../module/bindings.js';
import type {Gpu, Reading, Session} from '../module/bindings.js';
import {Entry} from './entry.js';
import type {Values} from './entry.js';
import {flag} from '../flags.js';
import {DTYPES, Message, readReplies} from '../module/message.js';
import {giveTurn, hasPage} from '../turns.js';
import {noteStatus} from '../status_listeners.js';
import {wasm} from '../module/module.js';

type DataId = TensorInfo['dataId'];

export function arrayFor(dtype: DataType, shape: number[]): TypedArray {
  const size = util.sizeFromShape(shape);
  if (dtype === 'complex64') return new Float32Array(2 * size);
  return util.getArrayFromDType(dtype, size) as TypedArray;
}

/**
 * What both backends are: data ids, and the way into the engine. Kernels are recorded, then fused
 * and computed when a result is needed.
 */
export abstract class EngineBackend extends KernelBackend {
  private readonly entries = new DataStorage<Entry>(this, engine());
  private openSession: Session | undefined;
  private knownThreshold = -1;
  private isTaping = false;
  private isTiming = false;
  private isWorkingOn = false;
  /** @internal A function is being captured. */
  isCapturing = false;

  /** @internal */
  constructor(gpu: Gpu | null) {
    super();
    this.openSession = checked(wasm().openSession(gpu, hasPage()));
    noteStatus();
  }

  /** @internal The engine, ready to be called. */
  get session(): Session {
    if (!this.openSession) throw new Error('Texel: this backend has been disposed');
    return this.openSession;
  }

  override write(values: Values, shape: number[], dtype: DataType): DataId {
    return this.add(new Entry(dtype, shape, values));
  }

  override move(
    dataId: DataId,
    values: Values,
    shape: number[],
    dtype: DataType,
    refCount: number,
  ): void {
    // Other backends share data between casts, so a float32 tensor may come in an Int32Array.
    if (dtype === 'float32' && !(values instanceof Float32Array)) {
      values = Float32Array.from(values as TypedArray);
    }
    this.entries.set(dataId, Object.assign(new Entry(dtype, shape, values), {refCount}));
  }

  override refCount(dataId: DataId): number {
    return this.entries.has(dataId) ? this.entries.get(dataId).refCount : 0;
  }

  /** tfjs calls this for variables only. */
  override incRef(dataId: DataId): void {
    const entry = this.entries.get(dataId);
    entry.refCount++;
    if (entry.handle !== 0) checked(this.session.markVariable(entry.handle));
  }

  override disposeData(dataId: DataId, force = false): boolean {
    if (!this.entries.has(dataId)) return true;
    const entry = this.entries.get(dataId);
    if (--entry.refCount > 0 && !force) return false;
    this.entries.delete(dataId);
    entry.texture?.dispose();
    entry.noteEnd();
    if (entry.handle !== 0 && this.openSession) this.release(entry.handle);
    return true;
  }

  override numDataIds(): number {
    return this.entries.numDataIds();
  }

  override readSync(dataId: DataId): Values {
    const entry = this.entryOf(dataId);
    const {values} = entry;
    if (values) return values;
    this.prepare();
    const reading = checked(this.session.read(entry.handle, false));
    try {
      return this.finishReading(entry, reading, checked(reading.start(false)));
    } finally {
      reading.delete();
    }
  }

  override async read(dataId: DataId): Promise<Values> {
    const entry = this.entryOf(dataId);
    if (entry.values) return entry.values;
    this.prepare();
    const reading = checked(this.session.read(entry.handle, true));
    const letGo = this.retain();
    try {
      while (reading.isPaused()) {
        await giveTurn();
        this.prepareSlice();
        checked(reading.work());
      }
      return await this.awaitValues(entry, reading);
    } finally {
      this.prepareRelease();
      reading.delete();
      letGo();
    }
  }

  /** Starts all deferred work whose results are still wanted: that of `first`, if given, first. */
  flush(first?: TensorInfo): void {
    expectArgument(first == null || first.dataId, 'flush', 'a tensor or nothing', first);
    const entry = first && this.entryOf(first.dataId);
    // One that has been read needs no work, even if its texture has been lost since.
    const handle = entry && !entry.hasBeenRead ? entry.handle : 0;
    this.prepare();
    checked(this.session.flush(handle));
  }

  /** What `f` throws is thrown at once, since tfjs's profiler goes on without awaiting the result. */
  override time(f: () => void): Promise<BackendTimingInfo> {
    this.flush();
    return this.measure(() => this.computeAllOf(f)).then((ms) => ({
      kernelMs: isNaN(ms) ? {error: 'The GPU was interrupted while timed'} : ms,
    }));
  }

  override memory(): {unreliable: boolean; numBytesInWasmHeap: number} {
    return {unreliable: false, numBytesInWasmHeap: wasm().HEAP32.byteLength};
  }

  override floatPrecision(): 16 | 32 {
    return 32;
  }

  override dispose(): void {
    if (this.openSession) this.prepareRelease();
    this.openSession?.delete();
    this.openSession = undefined;
  }

  /** @internal Runs a kernel of the C++ registry, in one crossing. */
  runKernel(
    number: number,
    name: string,
    inputs: object,
    attributes: object | undefined,
  ): TensorInfo[] {
    const message = new Message();
    let outputs: TensorInfo[] | undefined;
    try {
      for (const key in inputs) {
        const input = inputs[key as keyof object] as TensorInfo | TensorInfo[] | null;
        if (Array.isArray(input)) {
          for (const tensor of input) this.addTensor(message, key, tensor, name);
        } else if (input) this.addTensor(message, key, input, name);
      }
      for (const key in attributes) message.addAttribute(key, attributes[key as keyof object]);
      this.prepareRecording();
      const reply = checked(this.session.run(number, message.post(name)), name);
      return (outputs = this.outputsOf(reply, message));
    } finally {
      // A call that failed may have left strings of its own.
      if (!outputs || outputs.some(isString) || message.tensors.some(isString)) {
        this.forgetStrings(message.tensors);
      }
    }
  }

  /** @internal Adds a tensor to a call, handing its values to the engine if it lacks them. */
  addTensor(message: Message, key: string, tensor: TensorInfo, culprit: string): void {
    message.addTensor(key, tensor, this.handleOf(tensor.dataId, culprit));
  }

  /** @internal */
  handleOf(dataId: DataId, culprit?: string): number {
    const entry = this.entryOf(dataId, culprit);
    const old = entry.handle;
    if (old !== 0 && !this.isOutdated(entry)) return old;
    entry.noteAdoption(this.adopt(entry, culprit));
    if (old !== 0) this.release(old);
    return entry.handle;
  }

  /** @internal Gives data ids to all the outputs of a call, or frees them all. */
  outputsOf(reply: number, message: Message): TensorInfo[] {
    const replies = readReplies(reply);
    const outputs: TensorInfo[] = [];
    try {
      for (const {handle, dtype, shape} of replies) {
        outputs.push(
          handle === 0 ? this.alias(message.tensors[0], shape) : this.wrap(handle, shape, dtype),
        );
      }
      return outputs;
    } catch (error) {
      for (const {dataId} of outputs) this.disposeData(dataId);
      for (const {handle} of replies.slice(outputs.length + 1)) this.release(handle);
      throw error;
    }
  }

  /** @internal Gives a handle a data id, which owns it. Strings leave the engine at once. */
  wrap(handle: number, shape: number[], dtype: DataType): TensorInfo {
    if (dtype !== 'string') {
      const entry = new Entry(dtype, shape);
      entry.handle = handle;
      return {dataId: this.add(entry), shape, dtype};
    }
    try {
      const strings = checked(this.session.readStrings(handle));
      return {dataId: this.write(strings, shape, dtype), shape, dtype};
    } finally {
      this.release(handle);
    }
  }

  /** @internal Whether the data is here, and not with another backend. */
  has(dataId: DataId): boolean {
    return this.entries.has(dataId);
  }

  /** @internal Finds an entry, moving its data here if another backend has it. */
  entryOf(dataId: DataId, culprit = 'Texel'): Entry {
    if (!this.entries.has(dataId) && !engine().state.tensorInfo.has(dataId)) {
      throw new Error(`${culprit}: an input tensor is disposed`);
    }
    return this.entries.get(dataId);
  }

  /** @internal Comes before every call that may compute. */
  prepare(): void {
    this.prepareRecording();
  }

  /** @internal Is enough before a call that as a rule only records. */
  prepareRecording(): void {
    const hostThreshold = this.hostThreshold();
    const isTaping = isInGradient();
    if (hostThreshold === this.knownThreshold && isTaping === this.isTaping) return;
    checked(this.session.configure(Math.min(hostThreshold, 2 ** 30), isTaping));
    this.knownThreshold = hostThreshold;
    this.isTaping = isTaping;
  }

  /** @internal Comes before every call that may free textures. */
  prepareRelease(): void {}

  /** @internal Comes before each round of backups, which sees only what the engine holds. */
  prepareBackup(): void {}

  /** @internal Keeps what textures need alive, even past `dispose`, until the result is called. */
  retain(): () => void {
    return () => {};
  }

  /** @internal Sees to the work that a replay has left paused, in case that nothing reads it. */
  async workOn(): Promise<void> {
    if (this.isWorkingOn) return;
    this.isWorkingOn = true;
    try {
      while (this.openSession?.hasPaused()) {
        await giveTurn();
        if (!this.openSession) return;
        this.prepareSlice();
        this.openSession.work();
      }
    } catch {
      // Whoever needs the results meets the same error.
    } finally {
      this.isWorkingOn = false;
    }
  }

  /** Comes before a slice of paused work, even if the backend has been disposed meanwhile. */
  protected prepareSlice(): void {}

  /** Ends a read whose work is no longer paused. It starts the download before it first waits. */
  protected async awaitValues(entry: Entry, reading: Reading): Promise<Values> {
    return this.finishReading(entry, reading, checked(reading.start(false)));
  }

  /** Runs `work` at once, and gives the milliseconds that it takes; NaN if they are not known. */
  protected abstract measure(work: () => void): Promise<number>;

  /** Runs `work` and starts all that it records, even what it disposes unread. */
  private computeAllOf(work: () => void): void {
    const wasTiming = this.isTiming;
    checked(this.session.setTiming((this.isTiming = true)));
    try {
      work();
      this.flush();
    } finally {
      checked(this.session.setTiming((this.isTiming = wasTiming)));
    }
  }

  protected release(handle: number): void {
    this.prepareRelease();
    if (checked(this.session.release(handle))) queueMicrotask(() => this.settleDropped());
  }

  /** Results that were disposed unread are kept until this, so that their programs can be built. */
  protected settleDropped(): void {
    if (!this.openSession) return;
    this.prepareRelease();
    checked(this.openSession.settleDropped());
  }

  protected hostThreshold(): number {
    return flag('TEXEL_HOST_THRESHOLD');
  }

  protected finishReading(entry: Entry, reading: Reading, isFromDevice: boolean): Values {
    const values = arrayFor(entry.dtype, entry.shape);
    checked(reading.finish(values));
    if (isFromDevice) this.requireDevice();
    return entry.lend(values);
  }

  /** Throws if what the GPU has just given cannot be trusted. */
  protected requireDevice(): void {}

  private add(entry: Entry): DataId {
    const dataId = {};
    this.entries.set(dataId, entry);
    return dataId;
  }

  private alias({dataId, dtype}: TensorInfo, shape: number[]): TensorInfo {
    this.entries.get(dataId).refCount++;
    return {dataId, shape, dtype};
  }

  private adopt({elements, dtype, shape}: Entry, culprit?: string): number {
    const handle =
      dtype === 'string'
        ? this.session.adoptStrings(elements as Uint8Array[])
        : this.session.adopt(elements as TypedArray, DTYPES.indexOf(dtype), rowOf(shape));
    return checked(handle, culprit);
  }

  /** Whether the array that a read gave has to take the place of the engine's tensor. */
  private isOutdated(entry: Entry): boolean {
    if (!entry.hasBeenRead) return false;
    if (entry.isEdited) return true;
    // This is what notices a lost context.
    this.prepare();
    return checked(this.session.isLost(entry.handle));
  }

  /** The engine knows strings for the length of one call only. */
  private forgetStrings(inputs: TensorInfo[]): void {
    for (const {dataId} of inputs.filter(isString)) {
      const entry = this.entries.get(dataId);
      if (entry.handle !== 0) this.release(entry.handle);
      entry.handle = 0;
    }
    checked(this.session.forgetStrings());
  }
}

const isString = ({dtype}: TensorInfo): boolean => dtype === 'string';

/** Whether a gradient's forward or backward pass is running. A throw leaves `activeTape` set. */
function isInGradient(): boolean {
  const {activeTape, gradientDepth, scopeStack} = engine().state;
  if (activeTape == null) return false;
  return gradientDepth > 0 || scopeStack.some(({name}) => name === 'backward');
}

/** The trailing extents from which the engine chooses how to store a tensor. */
function rowOf(shape: number[]): number {
  let length = 1;
  for (let axis = shape.length - 1; axis >= 0 && length < 3; axis--) length *= shape[axis];
  return length;
}
