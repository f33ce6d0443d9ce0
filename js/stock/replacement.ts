// Texel in stock's place, which it gives back if the device fails the self-test.
import {backend_util, engine, setBackend} from '@tensorflow/tfjs-core';
import type {
  DataToGPUWebGLOption,
  DataType,
  GPUData,
  KernelBackend,
  Tensor,
  TensorInfo,
  WebGLData,
} from '@tensorflow/tfjs-core';

import {TexelBackend} from './backend.js';
import {reasonsForHandingOver} from '../status_listeners.js';
import type {TextureData} from './pixel_upload.js';

export const NAME = 'webgl';

export type Factory = () => KernelBackend | Promise<KernelBackend>;

type DataId = TensorInfo['dataId'];

/** What is used here of stock's backend. */
interface Stock
  extends KernelBackend, Pick<TexelBackend, 'makeTensorInfo' | 'runWebGLProgram' | 'texData'> {
  uploadToGPU(dataId: DataId): void;
}

/** Stock refuses a complex tensor from another backend: it keeps one as two real tensors. */
function acceptComplexTensors(stock: Stock): void {
  const move = stock.move.bind(stock);
  stock.move = (dataId, values, shape, dtype, refCount) => {
    if (dtype !== 'complex64') return move(dataId, values, shape, dtype, refCount);
    const parts = backend_util.splitRealAndImagArrays(values as Float32Array);
    const real = stock.makeTensorInfo(shape, 'float32', parts.real);
    const imag = stock.makeTensorInfo(shape, 'float32', parts.imag);
    move(dataId, values, shape, 'float32', refCount);
    Object.assign(stock.texData.get(dataId), {dtype, complexTensorInfos: {real, imag}});
  };
}

/** Stock may be no better off than Texel, and the name may have belonged to some other backend. */
function tryToStart(factory: Factory | undefined): Stock | undefined {
  try {
    const backend = factory?.();
    return backend && 'uploadToGPU' in backend ? (backend as Stock) : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Once stock has the name again, this backend goes on as the owner of the tensors made so far. It
 * computes them on the host, and tfjs moves each over when an op first uses it.
 */
export class Replacement extends TexelBackend {
  private stock: Stock | undefined;
  /** Data that was made with no values. Only to such does stock give a texture of pixels. */
  private readonly unfilled = new WeakSet<DataId>();

  /** `stocksFactory` is asked late, since stock may be loaded after Texel has started. */
  constructor(
    gl: WebGL2RenderingContext | undefined,
    private readonly stocksFactory: () => Factory | undefined,
  ) {
    super(gl);
    this.context.rescuers.add(this.handOver);
    // The test may have failed under another backend. tfjs registers this one when it is returned.
    if (this.context.testFailure) queueMicrotask(this.handOver);
  }

  override readToGPU(dataId: DataId, options?: DataToGPUWebGLOption): GPUData {
    const stock = this.successor();
    if (!stock) return super.readToGPU(dataId, options);
    stock.uploadToGPU(dataId);
    return stock.readToGPU(dataId, options);
  }

  override createTensorFromGPUData(values: WebGLData, shape: number[], dtype: DataType): Tensor {
    return (
      this.successor()?.createTensorFromGPUData(values, shape, dtype) ??
      super.createTensorFromGPUData(values, shape, dtype)
    );
  }

  override makeTensorInfo(...args: Parameters<TexelBackend['makeTensorInfo']>): TensorInfo {
    const info = super.makeTensorInfo(...args);
    if (!args[2]) this.unfilled.add(info.dataId);
    return info;
  }

  override runWebGLProgram(...args: Parameters<TexelBackend['runWebGLProgram']>): TensorInfo {
    return this.successor()?.runWebGLProgram(...args) ?? super.runWebGLProgram(...args);
  }

  override dispose(): void {
    this.context.rescuers.delete(this.handOver);
    super.dispose();
  }

  protected override textureDataOf(dataId: DataId): TextureData {
    const stock = this.successor();
    if (!stock) return super.textureDataOf(dataId);
    // tfjs moves only tensors, and this may be the bare data of `makeTensorInfo`.
    if (this.has(dataId) && !engine().state.tensorInfo.has(dataId)) {
      const {shape, dtype, refCount} = this.entryOf(dataId);
      const values = this.unfilled.has(dataId) ? (null as never) : this.readSync(dataId);
      stock.move(dataId, values, shape, dtype, refCount);
      this.disposeData(dataId, true);
    }
    return stock.texData.get(dataId);
  }

  /** For work that only a GPU can do, and that so has to wait for the self-test anyway. */
  private successor(): Stock | undefined {
    this.prepare();
    this.context.gpu.test();
    this.handOver();
    return this.stock;
  }

  /** Says whether stock has taken over. */
  private readonly handOver = (): boolean => {
    const {registry, backendName} = engine();
    const failure = registry[NAME] === this && this.context.testFailure;
    const stock = failure && tryToStart(this.stocksFactory());
    if (stock) {
      console.warn(`Texel leaves the GPU to stock, because ${failure}`);
      acceptComplexTensors(stock);
      reasonsForHandingOver.set(stock, failure);
      registry[NAME] = this.stock = stock;
      if (backendName === NAME) void setBackend(NAME);
    }
    return this.stock !== undefined;
  };
}
