// Stock's own way to a picture on the GPU, which libraries such as MindAR have copied: mark a tensor
// as pixels in `texData`, take its texture, upload to that, and sample it in a custom program.
import type {DataType, PixelData} from '@tensorflow/tfjs-core';

import {expectArgument, isObject} from '../arguments.js';
import type {GpuBackend} from '../backend/gpu_backend.js';
import {layoutOf} from './layout.js';
import {Surface} from './surface.js';

/** Stock's `TextureUsage.PIXELS`. */
export const PIXELS = 2;

/** What `texData.get` gives. */
export class TextureData {
  usage: number | null = null;

  constructor(
    readonly shape: number[],
    readonly dtype: DataType,
  ) {}

  get texture(): never {
    throw new Error('Texel has no texData.get(id).texture. Use tensor.dataToGPU().');
  }

  get values(): never {
    throw new Error('Texel has no texData.get(id).values. Use backend.readSync(id).');
  }
}

const pixelSurfaces = new WeakMap<WebGLTexture, Surface>();

export function createPixelSurface(backend: GpuBackend, shape: number[]): Surface {
  const layout = layoutOf(shape, false, backend.context.gpu.maxTextureSize());
  const surface = new Surface(backend, layout, 'RGBA8');
  pixelSurfaces.set(surface.texture, surface);
  return surface;
}

function sizeOf(pixels: object): Array<number | undefined> {
  const sizes = pixels as Partial<HTMLVideoElement & HTMLImageElement & VideoFrame>;
  return [
    sizes.videoHeight ?? sizes.naturalHeight ?? sizes.displayHeight ?? sizes.height,
    sizes.videoWidth ?? sizes.naturalWidth ?? sizes.displayWidth ?? sizes.width,
  ];
}

export function uploadPixels(texture: WebGLTexture, pixels: TexImageSource | PixelData): void {
  const CALLER = 'uploadPixelDataToTexture';
  const surface = pixelSurfaces.get(texture);
  const expected = `the getTexture of a tensor whose usage is ${PIXELS}`;
  expectArgument(surface && !surface.isDisposed, CALLER, expected, texture);
  const [height, width] = isObject(pixels) ? sizeOf(pixels) : [];
  const {data} = Object(pixels) as Partial<PixelData>;
  const isPicture = height !== undefined && width !== undefined;
  const isWhole = isPicture && (!data || data.length >= 4 * width * height);
  expectArgument(isWhole, CALLER, 'a picture', pixels);
  const {context, layout} = surface;
  if (height > layout.height || width > layout.width) {
    throw new Error(
      `${CALLER}: the picture is [${height},${width}], and the texture only [${layout.height},${layout.width}]`,
    );
  }
  // The program that reads it tells of the loss.
  if (surface.isLost) return;
  const {gl} = context;
  const {TEXTURE_2D, RGBA, UNSIGNED_BYTE} = gl;
  context.use(() => {
    gl.bindTexture(TEXTURE_2D, texture);
    if (data instanceof Uint8Array) {
      gl.texSubImage2D(TEXTURE_2D, 0, 0, 0, width, height, RGBA, UNSIGNED_BYTE, data);
    } else gl.texSubImage2D(TEXTURE_2D, 0, 0, 0, RGBA, UNSIGNED_BYTE, pixels as TexImageSource);
  });
}
