import {engine} from '@tensorflow/tfjs-core';
import type {
  BackendTimingInfo,
  DataToGPUWebGLOption,
  DataType,
  GPUData,
  Tensor,
  TensorInfo,
  TypedArray,
  WebGLData,
  backend_util,
} from '@tensorflow/tfjs-core';

import {checked} from './bindings.js';
import type {Reading} from './bindings.js';
import type {ContextSource} from './canvas.js';
import {Context} from './context.js';
import {CpuBackend} from './cpu_backend.js';
import {flag} from './flags.js';
import {tensorFromTexture, textureFromTensor} from './textures.js';
import {timeOnGpu} from './timing.js';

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

/** Kernels are recorded, then fused and drawn when a result is needed. */
export class GpuBackend extends CpuBackend {
  /** @internal */
  readonly context: Context;
  private letGo: (() => void) | undefined;

  /** With no canvas or context, all instances share one context of Texel's own. */
  constructor(source?: ContextSource) {
    const context = Context.of(source);
    super(context.gpu);
    this.context = context;
    this.letGo = context.retain();
  }

  override async read(dataId: DataId): Promise<backend_util.BackendValues> {
    const entry = this.entryOf(dataId);
    if (entry.values || !this.session.needsDevice(entry.handle)) return this.readSync(dataId);
    this.prepare();
    const reading = checked(this.session.read(entry.handle, true));
    const letGo = this.context.retain();
    try {
      await this.context.fence().catch((error) => {
        this.prepareRelease();
        reading.delete();
        throw error;
      });
      return this.finishReading(entry, reading);
    } finally {
      letGo();
    }
  }

  override readToGPU(dataId: DataId, options: DataToGPUWebGLOption = {}): GPUData {
    const exported = textureFromTensor(this, dataId, options.customTexShape);
    const {handle, shape, dtype} = this.entryOf(dataId);
    const owner = this.wrap(checked(this.session.share(handle)), shape, dtype);
    this.entryOf(owner.dataId).texture = exported;
    const {texture, texShape} = exported;
    return {tensorRef: engine().makeTensorFromTensorInfo(owner, this), texture, texShape};
  }

  override createTensorFromGPUData(values: WebGLData, shape: number[], dtype: DataType): Tensor {
    return engine().makeTensorFromTensorInfo(tensorFromTexture(this, values, shape, dtype), this);
  }

  override async time(f: () => void): Promise<BackendTimingInfo> {
    this.flush();
    const kernelMs = timeOnGpu(this.context, () => {
      f();
      this.flush();
    });
    return {kernelMs: await kernelMs};
  }

  override memory(): TexelMemoryInfo {
    this.context.enter();
    const {gpu, isOpen} = this.context;
    const allocated = isOpen ? checked(gpu.allocatedBytes()) : 0;
    const free = isOpen ? checked(gpu.freeBytes()) : 0;
    return {
      ...super.memory(),
      numBytesInGPU: allocated - free,
      numBytesInGPUAllocated: allocated,
      numBytesInGPUFree: free,
      numPrograms: isOpen ? checked(gpu.programCount()) : 0,
    };
  }

  override floatPrecision(): 16 | 32 {
    return flag('TEXEL_HALF') ? 16 : 32;
  }

  override dispose(): void {
    super.dispose();
    this.letGo?.();
    this.letGo = undefined;
  }

  /** Starts all deferred work whose results are still wanted: that of `first`, if given, first. */
  flush(first?: TensorInfo): void {
    const handle = first ? this.entryOf(first.dataId).handle : 0;
    this.prepare();
    checked(this.session.flush(handle !== 0 && this.session.needsDevice(handle) ? handle : 0));
  }

  /** Calls `listener` whenever the WebGL context is lost. Returns the function that stops that. */
  onContextLost(listener: () => void): () => void {
    this.context.lossListeners.add(listener);
    return () => this.context.lossListeners.delete(listener);
  }

  /** @internal */
  override prepare(): void {
    if (this.letGo) this.context.enter();
    super.prepare();
  }

  /** @internal */
  override prepareRelease(): void {
    this.context.makeCurrent();
  }

  /** @internal */
  override retain(): () => void {
    return this.context.retain();
  }

  /** A lost context reads as zeros, with no error. */
  protected override fill(values: TypedArray, reading: Reading): void {
    if (!reading.isFromDevice) return super.fill(values, reading);
    this.context.use(() => super.fill(values, reading));
    this.context.requireAlive();
  }
}
