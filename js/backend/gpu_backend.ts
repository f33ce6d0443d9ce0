import {engine} from '@tensorflow/tfjs-core';
import type {
  DataToGPUWebGLOption,
  DataType,
  GPUData,
  Tensor,
  TensorInfo,
  WebGLData,
} from '@tensorflow/tfjs-core';

import {expectFunction} from '../arguments.js';
import {Backup} from './backup.js';
import {checked} from '../module/bindings.js';
import type {Reading} from '../module/bindings.js';
import {expectSource} from '../gl/canvas.js';
import type {ContextSource} from '../gl/canvas.js';
import {Context} from '../gl/context.js';
import {EngineBackend} from './engine_backend.js';
import type {Entry, Values} from './entry.js';
import {requireAlive} from '../gl/fence.js';
import {shareThread} from '../turns.js';
import {flag} from '../flags.js';
import {tensorFromTexture, textureFromTensor} from './textures.js';
import {timeOnGpu} from '../gl/timing.js';
import {Upkeep} from './upkeep.js';

type DataId = TensorInfo['dataId'];

/** What `tf.memory()` gives on `texel`, besides its counts of tensors. */
export interface TexelMemoryInfo {
  unreliable: boolean;
  /** Of the textures that hold tensors. */
  numBytesInGPU: number;
  /** Of all textures, free ones included. */
  numBytesInGPUAllocated: number;
  numBytesInGPUFree: number;
  numBytesInWasmHeap: number;
  numPrograms: number;
}

/** The engine on a WebGL2 context. */
export class GpuBackend extends EngineBackend {
  /** @internal */
  readonly context: Context;
  /** @internal */
  readonly upkeep: Upkeep;
  private letGo: (() => void) | undefined;

  /** With no canvas or context, all instances share one context of Texel's own. */
  constructor(source?: ContextSource) {
    if (source != null) expectSource('TexelBackend', source);
    const context = Context.of(source);
    super(context.gpu);
    this.context = context;
    this.letGo = context.retain();
    this.upkeep = new Upkeep(new Backup(this, context), context);
  }

  override incRef(dataId: DataId): void {
    super.incRef(dataId);
    this.upkeep.backup.noteAssignment();
    this.upkeep.noteWork();
  }

  override readToGPU(dataId: DataId, options: DataToGPUWebGLOption = {}): GPUData {
    const exported = textureFromTensor(this, dataId, options.customTexShape, true);
    const {handle, shape, dtype} = this.entryOf(dataId);
    const owner = this.wrap(checked(this.session.share(handle)), shape, dtype);
    this.entryOf(owner.dataId).texture = exported;
    const {texture, texShape} = exported;
    return {tensorRef: engine().makeTensorFromTensorInfo(owner, this), texture, texShape};
  }

  override createTensorFromGPUData(values: WebGLData, shape: number[], dtype: DataType): Tensor {
    return engine().makeTensorFromTensorInfo(tensorFromTexture(this, values, shape, dtype), this);
  }

  override memory(): TexelMemoryInfo {
    this.context.enter();
    this.settleDropped();
    const {allocatedBytes = 0, freeBytes = 0, programs = 0} = this.context.gpu.usage() ?? {};
    return {
      ...super.memory(),
      numBytesInGPU: allocatedBytes - freeBytes,
      numBytesInGPUAllocated: allocatedBytes,
      numBytesInGPUFree: freeBytes,
      numPrograms: programs,
    };
  }

  override floatPrecision(): 16 | 32 {
    return flag('TEXEL_HALF') ? 16 : 32;
  }

  override dispose(): void {
    super.dispose();
    this.upkeep.end();
    this.letGo?.();
    this.letGo = undefined;
  }

  /** Calls `listener` whenever the WebGL context is lost. Returns the function that stops that. */
  onContextLost(listener: () => void): () => void {
    expectFunction('onContextLost', listener);
    this.context.lossListeners.add(listener);
    return () => this.context.lossListeners.delete(listener);
  }

  /** @internal */
  override prepare(): void {
    if (this.letGo) this.context.enter();
    super.prepare();
  }

  /** @internal */
  override prepareRecording(): void {
    if (this.letGo) this.context.enterToRecord();
    this.upkeep.noteWork();
    super.prepareRecording();
  }

  /** @internal */
  override prepareRelease(): void {
    this.context.makeCurrent();
  }

  protected override release(handle: number): void {
    super.release(handle);
    this.upkeep.noteWork();
  }

  /** @internal */
  override retain(): () => void {
    return this.context.retain();
  }

  protected override measure(work: () => void): Promise<number> {
    return this.context.onGpu(() => timeOnGpu(this.context, work));
  }

  protected override prepareSlice(): void {
    this.context.enter();
  }

  protected override async awaitValues(entry: Entry, reading: Reading): Promise<Values> {
    const {context} = this;
    if (reading.isWaiting()) {
      // Whatever went wrong there, the read either recovers from it or meets it too.
      await context.builder.finish().catch(() => {});
      context.enter();
    }
    const isFromDevice = checked(reading.start(true));
    const {gl, generation} = context;
    if (isFromDevice) {
      await context.fence();
      requireAlive(gl, generation === context.generation);
    } else await shareThread();
    context.makeCurrent();
    return this.finishReading(entry, reading, isFromDevice);
  }

  /** A lost context reads as zeros, with no error. */
  protected override requireDevice(): void {
    this.context.requireAlive();
  }
}
