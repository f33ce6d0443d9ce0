// Tensors in textures of stock's layout, where custom programs read and write them.
import {util} from '@tensorflow/tfjs-core';
import type {DataType, TensorInfo, TypedArray} from '@tensorflow/tfjs-core';

import {arrayFor} from '../backend/engine_backend.js';
import type {GpuBackend} from '../backend/gpu_backend.js';
import {
  createTexture,
  tensorFromTexture,
  textureFromTensor,
  withFramebuffer,
} from '../backend/textures.js';
import type {Context} from '../gl/context.js';
import {draw} from './draw.js';
import type {Draw} from './draw.js';
import {FROM_STOCK, TO_STOCK} from './layout.js';
import type {Layout} from './layout.js';

const BYTES_OF_TEXEL = {R32F: 4, RGBA32F: 16, RGBA8: 4};

/** A 2D texture, and how a tensor lies in it. */
export class Surface {
  readonly texture: WebGLTexture;
  readonly context: Context;
  isDisposed = false;
  private readonly generation: number;

  constructor(
    backend: GpuBackend,
    readonly layout: Layout,
    private readonly format: keyof typeof BYTES_OF_TEXEL = layout.isPacked ? 'RGBA32F' : 'R32F',
  ) {
    const {gl, generation} = (this.context = backend.context);
    this.generation = generation;
    this.texture = this.context.use(() => {
      const texture = createTexture(backend);
      gl.texStorage2D(gl.TEXTURE_2D, 1, gl[format], layout.width, layout.height);
      return texture;
    });
  }

  get isLost(): boolean {
    return this.generation !== this.context.generation;
  }

  get bytes(): number {
    return this.isLost ? 0 : this.layout.height * this.layout.width * BYTES_OF_TEXEL[this.format];
  }

  /** Whether a program that expects `wanted` finds each element in its place. */
  serves(wanted: Layout): boolean {
    const {shape, isPacked, height, width} = this.layout;
    const isAlike =
      isPacked === wanted.isPacked && height === wanted.height && width === wanted.width;
    return !this.isLost && isAlike && (!isPacked || util.arraysEqual(shape, wanted.shape));
  }

  dispose(): void {
    this.isDisposed = true;
    // A restored context takes it for an error to delete what the lost one had.
    if (!this.isLost) this.context.gl.deleteTexture(this.texture);
  }
}

export function drawSurface(backend: GpuBackend, layout: Layout, job: Draw): Surface {
  const surface = new Surface(backend, layout);
  try {
    draw(backend.context, {...layout, texture: surface.texture}, job);
    return surface;
  } catch (error) {
    surface.dispose();
    throw error;
  }
}

/** `layout` is unpacked, so the elements lie in order. */
export function surfaceFromValues(
  backend: GpuBackend,
  values: TypedArray,
  layout: Layout,
): Surface {
  const {height, width} = layout;
  const texels = new Float32Array(height * width);
  texels.set(values);
  const surface = new Surface(backend, layout);
  const {gl} = surface.context;
  surface.context.use(() => {
    gl.bindTexture(gl.TEXTURE_2D, surface.texture);
    gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, width, height, gl.RED, gl.FLOAT, texels);
  });
  return surface;
}

/** Waits for the elements of an unpacked surface. */
export function valuesFromSurface(
  {context, texture, layout}: Surface,
  dtype: DataType,
): TypedArray {
  const {gl} = context;
  const {shape, height, width} = layout;
  // RGBA is the one format that every device reads floats in.
  const texels = new Float32Array(4 * height * width);
  withFramebuffer(context, texture, () =>
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.FLOAT, texels),
  );
  context.requireAlive();
  const values = arrayFor(dtype, shape);
  for (let i = 0; i < values.length; i++) values[i] = texels[4 * i];
  return values;
}

/** A draw of TO_STOCK or FROM_STOCK, into a texture of the given width. */
function conversion(
  source: string,
  texture: WebGLTexture,
  {shape, isPacked}: Layout,
  width: number,
): Draw {
  const [rows, columns] = [1, 1, ...shape].slice(-2).map((extent) => extent || 1);
  const numbers = {width, rows, columns, size: util.sizeFromShape(shape), isPacked};
  const uniforms = Object.entries(numbers).map(([name, value]) => ({
    name,
    type: 'int',
    values: [Number(value)],
  }));
  return {source, samplers: [['source', texture]], uniforms};
}

export function surfaceFromTensor(
  backend: GpuBackend,
  dataId: TensorInfo['dataId'],
  layout: Layout,
): Surface {
  const dense = textureFromTensor(backend, dataId);
  try {
    return drawSurface(backend, layout, conversion(TO_STOCK, dense.texture, layout, layout.width));
  } finally {
    dense.dispose();
  }
}

/** Gives a copy that the engine holds, for the caller to dispose. */
export function tensorFromSurface(
  backend: GpuBackend,
  {texture, layout}: Surface,
  dtype: DataType,
): TensorInfo {
  const {shape} = layout;
  const [height, width] = util.sizeToSquarishShape(Math.ceil(util.sizeFromShape(shape) / 4));
  const job = conversion(FROM_STOCK, texture, layout, width);
  const dense = drawSurface(backend, {shape, isPacked: true, height, width}, job);
  try {
    const data = {texture: dense.texture, height, width, channels: 'RGBA'} as const;
    return tensorFromTexture(backend, data, shape, dtype);
  } finally {
    dense.dispose();
  }
}
