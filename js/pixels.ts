// The two kernels that touch the DOM. Their arithmetic is in src/kernels/pixels.cpp.
import type {DrawAttrs, KernelFunc, PixelData, TensorInfo} from '@tensorflow/tfjs-core';

import {checked} from './bindings.js';
import {createCanvas} from './canvas.js';
import type {Canvas} from './canvas.js';
import type {EngineBackend} from './engine_backend.js';
import {GpuBackend} from './gpu_backend.js';
import {runKernel} from './registry.js';
import {adoptTexture, createTexture, paddedWidth} from './textures.js';

type Picture = Canvas | HTMLImageElement | HTMLVideoElement | ImageBitmap;
type Painter = CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D;

/** By whether they are read back, which makes a browser keep a canvas off the GPU. */
const painters = new Map<boolean, Painter>();

function paint(
  picture: Picture,
  width: number,
  height: number,
  willReadFrequently: boolean,
): Painter {
  const painter =
    painters.get(willReadFrequently) ??
    (createCanvas().getContext('2d', {willReadFrequently}) as Painter);
  painters.set(willReadFrequently, painter);
  Object.assign(painter.canvas, {width, height});
  try {
    painter.drawImage(picture, 0, 0, width, height);
  } finally {
    // A picture from another origin would taint the canvas for good.
    if ('src' in picture) painters.delete(willReadFrequently);
  }
  return painter;
}

function adoptPicture(
  backend: GpuBackend,
  picture: Picture,
  width: number,
  height: number,
): TensorInfo {
  const {gl} = backend.context;
  // An image may be shown at another size, and a bitmap may hold premultiplied colours.
  const isAsShown = 'getContext' in picture || 'videoWidth' in picture;
  const source = isAsShown ? picture : paint(picture, width, height, false).canvas;
  const texture = createTexture(backend);
  try {
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, source);
    return adoptTexture(backend, texture, width, height, 'int32');
  } finally {
    gl.deleteTexture(texture);
  }
}

function fitsTexture(backend: EngineBackend, width: number, height: number): backend is GpuBackend {
  if (!(backend instanceof GpuBackend)) return false;
  backend.prepare();
  return (
    Math.min(width, height) > 0 && Math.max(width, height) <= backend.context.gpu.maxTextureSize()
  );
}

function rgbaOf(
  backend: EngineBackend,
  pixels: Picture | PixelData | ImageData,
  width: number,
  height: number,
): TensorInfo {
  if (!('data' in pixels) && fitsTexture(backend, width, height)) {
    if (!backend.context.gpu.isStarting()) {
      return backend.context.use(() => adoptPicture(backend, pixels, width, height));
    }
    // The host will probably compute from it. With the shape of a copy, it gets a copy's programs.
    const padded = paddedWidth(width);
    const {data} = paint(pixels, width, height, true).getImageData(0, 0, padded, height);
    const handle = checked(backend.session.adoptPicture(data, padded, height));
    return backend.wrap(handle, [height, padded, 4], 'int32');
  }
  const {data} =
    'data' in pixels
      ? pixels
      : paint(pixels, width, height, true).getImageData(0, 0, width, height);
  const shape = [height, width, 4];
  return {dataId: backend.write(data as Uint8Array, shape, 'int32'), shape, dtype: 'int32'};
}

export const fromPixels: KernelFunc = ({inputs, attrs, backend}) => {
  const texel = backend as EngineBackend;
  const pixels = inputs.pixels as unknown as Picture | PixelData | ImageData;
  const [width, height] =
    'videoWidth' in pixels
      ? [pixels.videoWidth, pixels.videoHeight]
      : [pixels.width, pixels.height];
  if (!('data' in pixels) && !(width > 0 && height > 0)) {
    throw new Error(`FromPixels: the picture is ${width} by ${height}; it may not have loaded yet`);
  }
  const rgba = rgbaOf(texel, pixels, width, height);
  try {
    return runKernel(texel, 'FromPixels', {rgba}, {...attrs, width})[0];
  } finally {
    texel.disposeData(rgba.dataId);
  }
};

/** Whether the browser gave the canvas the size asked for; it shrinks very large ones. */
function resize(gl: WebGL2RenderingContext, width: number, height: number): boolean {
  if (gl.canvas.width !== width || gl.canvas.height !== height) {
    Object.assign(gl.canvas, {width, height});
  }
  return gl.drawingBufferWidth === width && gl.drawingBufferHeight === height;
}

/** False if the host would be sooner, or the canvas cannot be so large. */
function drawOnOwnCanvas(
  {context, session}: GpuBackend,
  handle: number,
  width: number,
  height: number,
): boolean {
  if (checked(session.prefersHost(handle)) || !resize(context.gl, width, height)) return false;
  checked(session.exportToFramebuffer(handle, 0, width, height));
  context.requireAlive();
  return true;
}

export const draw: KernelFunc = ({inputs, attrs, backend}) => {
  const texel = backend as EngineBackend;
  const {canvas, options} = attrs as unknown as DrawAttrs;
  const [height, width] = (inputs.image as TensorInfo).shape;
  const painter = canvas.getContext(
    '2d',
    options?.contextOptions?.contextAttributes,
  ) as Painter | null;
  if (!painter) throw new Error('Draw: the canvas already has a context other than a 2d one');
  /** Runs `use` with the picture's bytes, in one of the two forms that the kernel has. */
  function withRgba<T>(forFramebuffer: boolean, use: (rgba: TensorInfo) => T): T {
    const alpha = options?.imageOptions?.alpha;
    const [rgba] = runKernel(texel, 'Draw', inputs, {alpha, forFramebuffer});
    try {
      return use(rgba);
    } finally {
      texel.disposeData(rgba.dataId);
    }
  }
  // Texel's own canvas carries the picture over on the GPU. An app's canvas is not ours to resize.
  const isDrawn =
    fitsTexture(texel, width, height) &&
    texel.context.isOwn &&
    withRgba(true, ({dataId}) => drawOnOwnCanvas(texel, texel.handleOf(dataId), width, height));
  const bytes = isDrawn ? undefined : withRgba(false, ({dataId}) => texel.readSync(dataId));
  Object.assign(canvas, {width, height});
  if (isDrawn) {
    painter.drawImage(texel.context.gl.canvas, 0, 0);
  } else if (width * height > 0) {
    const data = new Uint8ClampedArray(bytes as Int32Array);
    painter.putImageData(new ImageData(data, width, height), 0, 0);
  }
  return [];
};
