// Runs a custom shader: its inputs are copied into stock's layout, and its output out of it.
import {util} from '@tensorflow/tfjs-core';
import type {DataType, TensorInfo} from '@tensorflow/tfjs-core';

import type {GpuBackend} from '../backend/gpu_backend.js';
import {runKernel} from '../backend/registry.js';
import {createTexture, tensorFromTexture, textureFromTensor} from '../backend/textures.js';
import {draw} from './draw.js';
import type {Draw, Surface} from './draw.js';
import {FROM_STOCK, TO_STOCK, layoutOf} from './layout.js';
import type {Layout} from './layout.js';
import {programSource} from './program_source.js';
import type {GPGPUProgram} from './program_source.js';

/** A draw of TO_STOCK or FROM_STOCK, into a texture of the given width. */
function conversion(
  source: string,
  texture: WebGLTexture,
  {shape, isPacked}: Layout,
  width: number,
  isIntegral = false,
): Draw {
  const [rows, columns] = [1, 1, ...shape].slice(-2).map((extent) => extent || 1);
  const numbers = {width, rows, columns, size: util.sizeFromShape(shape), isPacked, isIntegral};
  const uniforms = Object.entries(numbers).map(([name, value]) => ({
    name,
    type: 'int',
    values: [Number(value)],
  }));
  return {source, samplers: [['source', texture]], uniforms};
}

/** The textures of one run, which are deleted together. */
class Workspace {
  private readonly textures: WebGLTexture[] = [];

  constructor(private readonly backend: GpuBackend) {}

  drawNew({height, width, isPacked}: Omit<Layout, 'shape'>, job: Draw): Surface {
    const {context} = this.backend;
    const {gl} = context;
    const texture = createTexture(this.backend);
    this.textures.push(texture);
    gl.texStorage2D(gl.TEXTURE_2D, 1, isPacked ? gl.RGBA32F : gl.R32F, width, height);
    draw(context, {texture, height, width}, job);
    return {texture, height, width};
  }

  textureOf({dataId}: TensorInfo, layout: Layout): WebGLTexture {
    const exported = textureFromTensor(this.backend, dataId);
    try {
      const job = conversion(TO_STOCK, exported.texture, layout, layout.width);
      return this.drawNew(layout, job).texture;
    } finally {
      exported.dispose();
    }
  }

  tensorOf(texture: WebGLTexture, layout: Layout, dtype: DataType): TensorInfo {
    const {shape} = layout;
    const [height, width] = util.sizeToSquarishShape(Math.ceil(util.sizeFromShape(shape) / 4));
    const job = conversion(FROM_STOCK, texture, layout, width, dtype !== 'float32');
    const dense = this.drawNew({height, width, isPacked: true}, job);
    return tensorFromTexture(this.backend, {...dense, channels: 'RGBA'}, shape, dtype);
  }

  dispose(): void {
    for (const texture of this.textures) this.backend.context.gl.deleteTexture(texture);
  }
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

  backend.prepare();
  backend.context.requireAlive();
  const limit = backend.context.gpu.maxTextureSize();
  const layouts = inputs.map(({shape}) => layoutOf(shape, Boolean(program.packedInputs), limit));
  const output = layoutOf(outputShape, Boolean(program.packedOutput), limit);
  const source = programSource(program, layouts, output);
  const workspace = new Workspace(backend);
  return backend.context.use(() => {
    try {
      const {texture} = workspace.drawNew(output, {
        source,
        userCode: program.userCode,
        samplers: inputs.map((x, i) => [variableNames[i], workspace.textureOf(x, layouts[i])]),
        uniforms: [
          ...customUniforms.map(({name, type}, i) => ({name, type, values: uniformValues[i]})),
          {name: 'NAN', type: 'float', values: [NaN]},
          {name: 'INFINITY', type: 'float', values: [Infinity]},
        ],
      });
      return workspace.tensorOf(texture, output, dtype);
    } finally {
      workspace.dispose();
    }
  });
}
