// Runs a custom shader outside the engine: inputs are exported, and the output is copied back in.
import {util} from '@tensorflow/tfjs-core';
import type {DataType, TensorInfo} from '@tensorflow/tfjs-core';

import type {Context} from '../context.js';
import type {AppTexture} from '../engine_backend.js';
import type {GpuBackend} from '../gpu_backend.js';
import {runKernel} from '../registry.js';
import {createTexture, tensorFromTexture, textureFromTensor, withFramebuffer} from '../textures.js';
import {blocksOf, programSource} from './program_source.js';
import type {GPGPUProgram} from './program_source.js';

const VERTEX_SHADER = `#version 300 es
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }`;

/** Shapes are part of a custom program, as on stock, so their number is bounded here. */
const MAX_PROGRAMS = 128;

const SETTERS = new Map<string, `uniform${1 | 2 | 3 | 4}${'f' | 'i'}v`>([
  ['float', 'uniform1fv'],
  ['vec2', 'uniform2fv'],
  ['vec3', 'uniform3fv'],
  ['vec4', 'uniform4fv'],
  ['int', 'uniform1iv'],
  ['ivec2', 'uniform2iv'],
  ['ivec3', 'uniform3iv'],
  ['ivec4', 'uniform4iv'],
]);

const caches = new WeakMap<Context, {generation: number; programs: Map<string, WebGLProgram>}>();

function link(gl: WebGL2RenderingContext, source: string, userCode: string): WebGLProgram {
  const program = gl.createProgram();
  const shaders = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map((type, i) => {
    const shader = gl.createShader(type) as WebGLShader;
    gl.shaderSource(shader, [VERTEX_SHADER, source][i]);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
    return shader;
  });
  gl.linkProgram(program);
  const isLinked = gl.getProgramParameter(program, gl.LINK_STATUS) === true;
  const log = isLinked ? '' : `${gl.getShaderInfoLog(shaders[1])}${gl.getProgramInfoLog(program)}`;
  for (const shader of shaders) gl.deleteShader(shader);
  if (isLinked) return program;
  gl.deleteProgram(program);
  const number = Number(/\b0[:(](\d+)/.exec(log)?.[1]);
  const line = userCode.split('\n')[number - 1];
  throw new Error(
    `Failed to compile the custom program.${line ? `\nLine ${number} of userCode: ${line.trim()}` : ''}\n${log}`,
  );
}

function programFor(context: Context, source: string, userCode: string): WebGLProgram {
  const {gl, generation} = context;
  let cache = caches.get(context);
  if (cache?.generation !== generation) {
    caches.set(context, (cache = {generation, programs: new Map()}));
  }
  const {programs} = cache;
  const program = programs.get(source) ?? link(gl, source, userCode);
  programs.delete(source);
  programs.set(source, program);
  if (programs.size > MAX_PROGRAMS) {
    const [[oldest, unused]] = programs;
    gl.deleteProgram(unused);
    programs.delete(oldest);
  }
  return program;
}

function setUniform(
  gl: WebGL2RenderingContext,
  program: WebGLProgram,
  name: string,
  type: string,
  values: number[],
): void {
  const setter = SETTERS.get(type);
  if (!setter) {
    throw new Error(`The custom uniform ${name} has type ${type}, which is not supported`);
  }
  gl[setter](gl.getUniformLocation(program, name), values);
}

/** Puts blocks of two rows by two columns back in row-major order. */
function unpack(backend: GpuBackend, blocks: TensorInfo, shape: number[]): TensorInfo {
  const [rows, columns] = [1, 1, ...shape].slice(-2);
  const [blockRows, blockColumns] = blocksOf([rows, columns]);
  const batch = util.sizeFromShape(shape) / (rows * columns);
  const steps: Array<[string, object]> = [
    ['Reshape', {shape: [batch, blockRows, blockColumns, 4]}],
    ['DepthToSpace', {blockSize: 2}],
    ['Slice', {begin: [0], size: [batch, rows, columns]}],
    ['Reshape', {shape}],
  ];
  return steps.reduce((x, [kernel, attributes]) => {
    const [next] = runKernel(backend, kernel, {x}, attributes);
    backend.disposeData(x.dataId);
    return next;
  }, blocks);
}

export function runProgram(
  backend: GpuBackend,
  program: GPGPUProgram,
  inputs: TensorInfo[],
  dtype: DataType,
  uniformValues: number[][],
): TensorInfo {
  const {variableNames, outputShape, customUniforms = []} = program;
  if (inputs.length !== variableNames.length || uniformValues.length < customUniforms.length) {
    throw new Error(
      `The custom program has ${variableNames.length} inputs and ${customUniforms.length} uniforms, ` +
        `but got ${inputs.length} and ${uniformValues.length}`,
    );
  }
  util.assertNonNegativeIntegerDimensions(outputShape);
  if (outputShape.includes(0)) {
    return runKernel(backend, 'Fill', {}, {shape: outputShape, value: 0, dtype})[0];
  }
  const source = programSource(
    program,
    inputs.map(({shape}) => shape),
    dtype !== 'float32',
  );
  const drawnShape = program.packedOutput ? [...blocksOf(outputShape), 4] : outputShape;
  const [height, width] = util.sizeToSquarishShape(Math.ceil(util.sizeFromShape(drawnShape) / 4));

  backend.prepare();
  const {context} = backend;
  const {gl} = context;
  const exported: AppTexture[] = [];
  const drawn = context.use(() => {
    const linked = programFor(context, source, program.userCode);
    const texture = createTexture(backend, width, height);
    try {
      for (const {dataId} of inputs) exported.push(textureFromTensor(backend, dataId));
      withFramebuffer(context, texture, () => {
        gl.useProgram(linked);
        exported.forEach((input, unit) => {
          gl.activeTexture(gl.TEXTURE0 + unit);
          gl.bindTexture(gl.TEXTURE_2D, input.texture);
          setUniform(gl, linked, variableNames[unit], 'int', [unit]);
        });
        customUniforms.forEach(({name, type}, i) =>
          setUniform(gl, linked, name, type, uniformValues[i]),
        );
        setUniform(gl, linked, 'NAN', 'float', [NaN]);
        setUniform(gl, linked, 'INFINITY', 'float', [Infinity]);
        setUniform(gl, linked, 'texel_size', 'ivec2', [width, height]);
        gl.viewport(0, 0, width, height);
        gl.drawArrays(gl.TRIANGLES, 0, 3);
      });
      return tensorFromTexture(
        backend,
        {texture, width, height, channels: 'RGBA'},
        drawnShape,
        dtype,
      );
    } finally {
      gl.deleteTexture(texture);
      for (const input of exported) input.dispose();
    }
  });
  return program.packedOutput ? unpack(backend, drawn, outputShape) : drawn;
}
