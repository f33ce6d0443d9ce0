// What programs written for stock expect of a backend, over Texel's own interface.
import {buffer, engine, env, util} from '@tensorflow/tfjs-core';
import type {
  DataType,
  Rank,
  Tensor,
  TensorBuffer,
  TensorInfo,
  backend_util,
} from '@tensorflow/tfjs-core';

import {checked} from '../module/bindings.js';
import {createCanvas, glOf} from '../gl/canvas.js';
import type {ContextSource} from '../gl/canvas.js';
import {arrayFor} from '../backend/engine_backend.js';
import {GpuBackend} from '../backend/gpu_backend.js';
import {isLiveTexture, textureFromTensor} from '../backend/textures.js';
import type {GPGPUProgram} from './program_source.js';
import {runProgram} from './run_program.js';

let defaultContext: WebGL2RenderingContext | undefined;

/** Backends that start after this, with no context of their own, use `gl`. Version 1 is ignored. */
export function setWebGLContext(webGLVersion: number, gl: WebGL2RenderingContext): void {
  if (webGLVersion === 2) defaultContext = glOf(gl);
}

export function forceHalfFloat(): void {
  env().set('TEXEL_HALF', true);
}

export class GPGPUContext {
  readonly gl: WebGL2RenderingContext;

  constructor(gl?: WebGL2RenderingContext) {
    this.gl = glOf(gl ?? defaultContext ?? createCanvas());
  }
}

/** The `texel` backend. */
export class TexelBackend extends GpuBackend {
  /** While programs are only compiled, disposed tensors stay, to be planned. */
  private heldBack: number[] | undefined;

  constructor(source?: ContextSource | GPGPUContext) {
    super(source && 'gl' in source ? source.gl : (source ?? defaultContext));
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

  /** A texture laid out as by `dataToGPU`, which lives as long as the tensor. */
  getTexture(dataId: TensorInfo['dataId']): WebGLTexture {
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
    values: backend_util.BackendValues | string[] = arrayFor(dtype, shape),
  ): TensorInfo {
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
    return engine().makeTensorFromTensorInfo(this.makeTensorInfo(shape, dtype, values), this) as T;
  }

  disposeIntermediateTensorInfo({dataId}: TensorInfo): void {
    this.disposeData(dataId);
  }

  bufferSync<R extends Rank, D extends DataType>(tensor: TensorInfo): TensorBuffer<R, D> {
    const values = this.readSync(tensor.dataId);
    const decoded =
      tensor.dtype === 'string'
        ? (values as Uint8Array[]).map((bytes) => util.decodeString(bytes))
        : values;
    return buffer<R, D>(tensor.shape as never, tensor.dtype as D, decoded as never);
  }

  /** On stock a kernel then takes the values from `texData`, which Texel does not have. */
  shouldExecuteOnCPU(): boolean {
    return false;
  }

  compileAndRun(
    program: GPGPUProgram,
    inputs: TensorInfo[],
    outputDtype?: DataType,
    customUniformValues?: number[][],
  ): TensorInfo {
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
    outputDtype: DataType = 'float32',
    customUniformValues: number[][] = [],
  ): TensorInfo {
    return runProgram(this, program, inputs, outputDtype, customUniformValues);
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
