// What programs written for stock expect of a backend, over Texel's own interface.
import {env} from '@tensorflow/tfjs-core';
import type {DataType, TensorInfo} from '@tensorflow/tfjs-core';

import {checked} from '../bindings.js';
import {createCanvas, glOf} from '../canvas.js';
import type {ContextSource} from '../canvas.js';
import {GpuBackend} from '../gpu_backend.js';
import {textureFromTensor} from '../textures.js';
import {linkRehearsed} from '../warm_up.js';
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

  get gpgpu(): GPGPUContext {
    this.context.enter();
    return new GPGPUContext(this.context.share());
  }

  getGPGPUContext(): GPGPUContext {
    return this.gpgpu;
  }

  /** A texture laid out as by `dataToGPU`, which lives as long as the tensor. */
  getTexture(dataId: TensorInfo['dataId']): WebGLTexture {
    const entry = this.entryOf(dataId);
    if (!entry.texture || !this.gpgpu.gl.isTexture(entry.texture.texture)) {
      entry.texture = textureFromTensor(this, dataId);
    }
    return entry.texture.texture;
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

  /** Links what was run under ENGINE_COMPILE_ONLY, and waits for it. */
  checkCompileCompletion(): void {
    const {gpu} = this.context;
    const total = this.endCompileOnly();
    for (let i = 0; i < total; i++) checked(gpu.startLinking(i));
    for (let i = 0; i < total; i++) checked(gpu.awaitLinking(i));
  }

  async checkCompileCompletionAsync(): Promise<boolean[]> {
    const total = this.endCompileOnly();
    await linkRehearsed(this.context, total);
    return new Array<boolean>(total).fill(true);
  }

  /** A program's one uniform is looked up at its first draw, so only linking can be left to do. */
  getUniformLocations(): void {
    this.checkCompileCompletion();
  }

  /** @internal */
  override prepare(): void {
    const isCompileOnly = env().getFlags().ENGINE_COMPILE_ONLY === true;
    super.prepare();
    if (isCompileOnly && !this.heldBack) {
      checked(this.session.flush(0));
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

  /** Gives the number of programs to link. */
  private endCompileOnly(): number {
    const {heldBack} = this;
    if (!heldBack) return 0;
    this.heldBack = undefined;
    this.context.enter();
    try {
      checked(this.session.flush(0));
    } finally {
      for (const handle of heldBack) this.release(handle);
    }
    return checked(this.context.gpu.endRehearsal());
  }
}
