// What programs written for stock expect of a backend, over Texel's own interface.
import {buffer, engine, env, util} from '@tensorflow/tfjs-core';
import type {
  DataType,
  PixelData,
  Rank,
  Tensor,
  TensorBuffer,
  TensorInfo,
  backend_util,
} from '@tensorflow/tfjs-core';

import {expectArgument, isObject} from '../arguments.js';
import {checked} from '../module/bindings.js';
import {createCanvas, expectSource, glOf} from '../gl/canvas.js';
import type {ContextSource} from '../gl/canvas.js';
import {arrayFor} from '../backend/engine_backend.js';
import type {Entry} from '../backend/entry.js';
import {GpuBackend} from '../backend/gpu_backend.js';
import type {TexelMemoryInfo} from '../backend/gpu_backend.js';
import {DTYPES} from '../module/message.js';
import {isLiveTexture, textureFromTensor} from '../backend/textures.js';
import {PIXELS, TextureData, createPixelSurface, uploadPixels} from './pixel_upload.js';
import type {GPGPUProgram} from './program_source.js';
import {expectProgram, runProgram} from './run_program.js';
import {SurfaceStore} from './surface_store.js';

type DataId = TensorInfo['dataId'];

let defaultContext: WebGL2RenderingContext | undefined;

/** Backends that start after this, with no context of their own, use `gl`. Version 1 is ignored. */
export function setWebGLContext(webGLVersion: number, gl: WebGL2RenderingContext): void {
  expectArgument([1, 2].includes(webGLVersion), 'setWebGLContext', 'version 1 or 2', webGLVersion);
  if (webGLVersion === 1) return;
  expectSource('setWebGLContext', gl);
  defaultContext = glOf(gl);
}

export function forceHalfFloat(): void {
  env().set('TEXEL_HALF', true);
}

export class GPGPUContext {
  readonly gl: WebGL2RenderingContext;

  constructor(gl?: WebGL2RenderingContext) {
    if (gl != null) expectSource('GPGPUContext', gl);
    this.gl = glOf(gl ?? defaultContext ?? createCanvas());
  }

  /** `texture` is what `getTexture` gave for a tensor that is marked as pixels. */
  uploadPixelDataToTexture(texture: WebGLTexture, pixels: TexImageSource | PixelData): void {
    uploadPixels(texture, pixels);
  }
}

function expectElements(
  caller: string,
  shape: number[],
  dtype: DataType,
  values?: ArrayLike<unknown>,
): void {
  const isShape = Array.isArray(shape) && shape.every((n) => Number.isInteger(n) && n >= 0);
  expectArgument(isShape, caller, 'a shape', shape);
  expectArgument(DTYPES.includes(dtype), caller, 'a dtype', dtype);
  const count = util.sizeFromShape(shape) * (dtype === 'complex64' ? 2 : 1);
  const isWhole = values == null || values.length === count;
  expectArgument(isWhole, caller, `${count} values`, values?.length ?? values);
}

/** The `texel` backend. */
export class TexelBackend extends GpuBackend {
  /** @internal */
  readonly surfaces = new SurfaceStore(this);
  private readonly textureData = new WeakMap<DataId, TextureData>();
  /** While programs are only compiled, disposed tensors stay, to be planned. */
  private heldBack: number[] | undefined;

  constructor(source?: ContextSource | GPGPUContext) {
    super(isObject(source) && 'gl' in source ? source.gl : (source ?? defaultContext));
  }

  /** Libraries probe for this. Only asking it for `gl` makes the context a shared one. */
  get gpgpu(): GPGPUContext {
    const get = (): WebGL2RenderingContext => {
      this.context.enter();
      return this.context.share();
    };
    return Object.create(GPGPUContext.prototype, {gl: {get, enumerable: true}}) as GPGPUContext;
  }

  getGPGPUContext(): GPGPUContext {
    return this.gpgpu;
  }

  /** Of stock's records, this has what it takes to mark a tensor as pixels. */
  get texData(): {get(dataId: DataId): TextureData; has(dataId: DataId): boolean} {
    return {get: (dataId) => this.textureDataOf(dataId), has: (dataId) => this.has(dataId)};
  }

  /**
   * A texture that lives as long as the tensor: a copy laid out as by `dataToGPU`, or for a tensor
   * that is marked as pixels, one to upload them to.
   */
  getTexture(dataId: DataId): WebGLTexture {
    this.expectDataId('getTexture', dataId);
    if (this.textureData.get(dataId)?.usage === PIXELS) return this.pixelTextureOf(dataId);
    const entry = this.entryOf(dataId);
    if (!entry.texture || !isLiveTexture(this.context, entry.texture.texture)) {
      entry.texture = textureFromTensor(this, dataId);
    }
    return entry.texture.texture;
  }

  /** Without `values`, the elements are zeros. */
  makeTensorInfo(
    shape: number[],
    dtype: DataType,
    values?: backend_util.BackendValues | string[],
  ): TensorInfo {
    expectElements('makeTensorInfo', shape, dtype, values);
    values ??= arrayFor(dtype, shape);
    const encoded = util.isString(values[0])
      ? (values as string[]).map((text) => util.encodeString(text))
      : (values as backend_util.BackendValues);
    return {dataId: this.write(encoded, shape, dtype), shape, dtype};
  }

  makeOutput<T extends Tensor>(
    shape: number[],
    dtype: DataType,
    values?: backend_util.BackendValues,
  ): T {
    expectElements('makeOutput', shape, dtype, values);
    return engine().makeTensorFromTensorInfo(this.makeTensorInfo(shape, dtype, values), this) as T;
  }

  disposeIntermediateTensorInfo(tensor: TensorInfo): void {
    expectArgument(tensor?.dataId, 'disposeIntermediateTensorInfo', 'a tensor', tensor);
    this.disposeData(tensor.dataId);
  }

  bufferSync<R extends Rank, D extends DataType>(tensor: TensorInfo): TensorBuffer<R, D> {
    expectArgument(tensor?.dataId, 'bufferSync', 'a tensor', tensor);
    const values = this.readSync(tensor.dataId);
    const decoded =
      tensor.dtype === 'string'
        ? (values as Uint8Array[]).map((bytes) => util.decodeString(bytes))
        : values;
    return buffer<R, D>(tensor.shape as never, tensor.dtype as D, decoded as never);
  }

  /** On stock a kernel then takes the values from `texData`, which has none on Texel. */
  shouldExecuteOnCPU(): boolean {
    return false;
  }

  compileAndRun(
    program: GPGPUProgram,
    inputs: TensorInfo[],
    outputDtype?: DataType,
    customUniformValues?: number[][],
  ): TensorInfo {
    expectProgram('compileAndRun', program, inputs, outputDtype, customUniformValues);
    return this.runWebGLProgram(
      program,
      inputs,
      outputDtype ?? inputs[0]?.dtype,
      customUniformValues,
    );
  }

  runWebGLProgram(
    program: GPGPUProgram,
    inputs: TensorInfo[],
    outputDtype?: DataType,
    customUniformValues?: number[][],
  ): TensorInfo {
    expectProgram('runWebGLProgram', program, inputs, outputDtype, customUniformValues);
    return runProgram(this, program, inputs, outputDtype ?? 'float32', customUniformValues ?? []);
  }

  /** Builds the programs of what was run under ENGINE_COMPILE_ONLY, and waits for them. */
  checkCompileCompletion(): void {
    this.endCompileOnly();
    checked(this.context.gpu.finishBuilding());
  }

  async checkCompileCompletionAsync(): Promise<boolean[]> {
    const total = this.endCompileOnly();
    await this.context.builder.finish();
    return new Array<boolean>(total).fill(true);
  }

  /** Uniforms are looked up as a program is built, so only that can be left to do. */
  getUniformLocations(): void {
    this.checkCompileCompletion();
  }

  override readSync(dataId: DataId): backend_util.BackendValues {
    this.surfaces.download(dataId);
    return super.readSync(dataId);
  }

  /** Backups and rehearsals count on the engine to hold every variable. */
  override incRef(dataId: DataId): void {
    this.surfaces.share(dataId);
    super.incRef(dataId);
  }

  override disposeData(dataId: DataId, force?: boolean): boolean {
    const isGone = super.disposeData(dataId, force);
    if (isGone) this.surfaces.forget(dataId);
    return isGone;
  }

  override memory(): TexelMemoryInfo {
    const info = super.memory();
    const {bytes} = this.surfaces;
    info.numBytesInGPU += bytes;
    info.numBytesInGPUAllocated += bytes;
    return info;
  }

  override dispose(): void {
    this.surfaces.forgetAll();
    super.dispose();
  }

  /** @internal Every way from a data id into the engine leads through here. */
  override entryOf(dataId: DataId, culprit?: string): Entry {
    this.surfaces.share(dataId);
    return super.entryOf(dataId, culprit);
  }

  /** @internal */
  override prepareBackup(): void {
    this.surfaces.shareAll();
  }

  /** @internal */
  override prepareRecording(): void {
    const isCompileOnly = env().getFlags().ENGINE_COMPILE_ONLY === true;
    super.prepareRecording();
    if (isCompileOnly && !this.heldBack) {
      this.context.enter();
      checked(this.session.flush(0));
      // Plans depend on what the self-test finds. A device that fails it has nothing to compile.
      this.context.gpu.test();
      checked(this.context.gpu.beginRehearsal());
      this.heldBack = [];
    } else if (!isCompileOnly && this.heldBack) {
      this.checkCompileCompletion();
    }
  }

  protected override release(handle: number): void {
    if (this.heldBack) this.heldBack.push(handle);
    else super.release(handle);
  }

  protected textureDataOf(dataId: DataId): TextureData {
    this.expectDataId('texData.get', dataId);
    const {shape, dtype} = super.entryOf(dataId);
    const data = this.textureData.get(dataId) ?? new TextureData(shape, dtype);
    this.textureData.set(dataId, data);
    return data;
  }

  private pixelTextureOf(dataId: DataId): WebGLTexture {
    const {pictures} = this.surfaces;
    this.prepare();
    let surface = pictures.get(dataId);
    if (!surface || surface.isLost) {
      pictures.set(dataId, (surface = createPixelSurface(this, this.entryOf(dataId).shape)));
    }
    return surface.texture;
  }

  private expectDataId(caller: string, dataId: DataId): void {
    const isKnown = this.has(dataId) || engine().state.tensorInfo.has(dataId);
    expectArgument(isKnown, caller, 'the dataId of a live tensor', dataId);
  }

  /** Enters the context, and gives the number of programs to link. */
  private endCompileOnly(): number {
    this.context.enter();
    const {heldBack} = this;
    if (!heldBack) return 0;
    this.heldBack = undefined;
    let total: number;
    try {
      checked(this.session.flush(0));
    } finally {
      for (const handle of heldBack) this.release(handle);
      total = checked(this.context.gpu.endRehearsal());
    }
    return total;
  }
}
