// The two kernels that touch the DOM. Their arithmetic is in src/kernels/pixels.cpp.
import type {DrawAttrs, KernelFunc, PixelData, TensorInfo} from '@tensorflow/tfjs-core';

import {checked} from '../module/bindings.js';
import type {EngineBackend} from './engine_backend.js';
import {GpuBackend} from './gpu_backend.js';
import {bytesOf, upload, withUploadable} from './pictures.js';
import type {Picture, Uploadable} from './pictures.js';
import {runKernel} from './registry.js';
import {adoptTexture, createTexture, paddedWidth} from './textures.js';

function copyOnGpu(backend: GpuBackend, picture: Uploadable): TensorInfo {
  const {gl} = backend.context;
  const texture = createTexture(backend);
  try {
    upload(gl, picture);
    return adoptTexture(backend, texture, picture.width, picture.height, 'int32');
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

function writeRgba(
  backend: EngineBackend,
  bytes: Uint8Array | Uint8ClampedArray,
  width: number,
  height: number,
): TensorInfo {
  const shape = [height, width, 4];
  return {dataId: backend.write(bytes as Uint8Array, shape, 'int32'), shape, dtype: 'int32'};
}

function rgbaOf(backend: EngineBackend, picture: Uploadable): TensorInfo {
  const {width, height} = picture;
  if (!fitsTexture(backend, width, height)) {
    return writeRgba(backend, bytesOf(picture, width), width, height);
  }
  if (!backend.context.gpu.isStarting()) {
    return backend.context.use(() => copyOnGpu(backend, picture), 1);
  }
  // The host will probably compute from it. With the shape of a copy, it gets a copy's programs.
  const padded = paddedWidth(width);
  const handle = checked(backend.session.adoptPicture(bytesOf(picture, padded), padded, height));
  return backend.wrap(handle, [height, padded, 4], 'int32');
}

/** Whether it has sRGB bytes already. An `ImageData` may have a wider gamut, or floats. */
function hasPlainBytes(pixels: Picture | PixelData): boolean {
  const {data, colorSpace = 'srgb'} = pixels as Partial<ImageData>;
  return data?.BYTES_PER_ELEMENT === 1 && colorSpace === 'srgb';
}

export const fromPixels: KernelFunc = ({inputs, attrs, backend}) => {
  const texel = backend as EngineBackend;
  const pixels = inputs.pixels as unknown as Picture | PixelData;
  const [width, height] =
    'videoWidth' in pixels
      ? [pixels.videoWidth, pixels.videoHeight]
      : [pixels.width, pixels.height];
  if (!('data' in pixels) && !(width > 0 && height > 0)) {
    throw new Error(`FromPixels: the picture is ${width} by ${height}; it may not have loaded yet`);
  }
  const rgba = hasPlainBytes(pixels)
    ? writeRgba(texel, (pixels as PixelData).data, width, height)
    : withUploadable(pixels as Picture, width, height, (picture) => rgbaOf(texel, picture));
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
  if (
    checked(session.prefersHost(handle, 4 * width * height)) ||
    !resize(context.gl, width, height)
  ) {
    return false;
  }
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
  ) as CanvasRenderingContext2D | null;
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
