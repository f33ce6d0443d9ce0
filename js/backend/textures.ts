// Tensors to and from an app's own textures, with no read-back.
import {util} from '@tensorflow/tfjs-core';
import type {DataType, TensorInfo, TypedArray, WebGLData} from '@tensorflow/tfjs-core';

import {checked} from '../module/bindings.js';
import type {Context} from '../gl/context.js';
import type {EngineBackend} from './engine_backend.js';
import type {AppTexture} from './entry.js';
import {wasm} from '../module/module.js';
import {runKernel} from './registry.js';

type BackendWithContext = EngineBackend & {readonly context: Context};

/** Those that are known to have a format that can be copied. Asking the browser makes it wait. */
const renderable = new WeakSet<WebGLTexture>();

/** Whether a texture is of this context, and not deleted. Unlike `gl.isTexture`, it never waits. */
export function isLiveTexture(context: Context, texture: WebGLTexture | null): boolean {
  const {gl} = context;
  return context.use(() => {
    gl.bindTexture(gl.TEXTURE_2D, texture);
    if (texture && gl.getParameter(gl.TEXTURE_BINDING_2D) === texture) return true;
    // The failed binding is no fault of a draw.
    gl.getError();
    return false;
  });
}

/** Makes and binds a 2D texture; given a size, with RGBA32F storage. */
export function createTexture(
  {context}: BackendWithContext,
  width?: number,
  height = 1,
): WebGLTexture {
  const {gl, gpu} = context;
  context.requireAlive();
  const limit = gpu.maxTextureSize();
  if (![width ?? 1, height].every((side) => Number.isInteger(side) && side > 0 && side <= limit)) {
    throw new Error(
      `Texel: a texture of [${height},${width}] is outside this device's limit of ${limit}`,
    );
  }
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE);
  if (width) gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA32F, width, height);
  renderable.add(texture);
  return texture;
}

/** Runs `work` with a texture bound as the framebuffer, whose name in the module it gets. */
export function withFramebuffer<T>(
  context: Context,
  texture: WebGLTexture,
  work: (name: number) => T,
): T {
  const {gl, gpu} = context;
  const {GL} = wasm();
  return context.use(() => {
    const name = GL.getNewId(GL.framebuffers);
    const framebuffer = (GL.framebuffers[name] = gl.createFramebuffer());
    try {
      gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
      gpu.forgetBindings();
      return work(name);
    } finally {
      gl.deleteFramebuffer(framebuffer);
      GL.framebuffers[name] = null;
      gpu.forgetBindings();
    }
  });
}

/** The width of the tensor that a texture or a picture is copied to. */
export const paddedWidth = (width: number): number => 2 ** (32 - Math.clz32(width - 1));

/** Copies a texture at once, as a tensor [height, padded width, 4] for the caller to dispose. */
export function adoptTexture(
  backend: BackendWithContext,
  texture: WebGLTexture,
  width: number,
  height: number,
  dtype: 'int32' | 'float32',
): TensorInfo {
  const {GL} = wasm();
  const name = GL.getNewId(GL.textures);
  GL.textures[name] = texture;
  try {
    const handle = checked(backend.session.adoptTexture(name, width, height, dtype === 'int32'));
    return backend.wrap(handle, [height, paddedWidth(width), 4], dtype);
  } finally {
    GL.textures[name] = null;
  }
}

function requireRenderable(context: Context, texture: WebGLTexture): void {
  if (renderable.has(texture)) return;
  const {gl} = context;
  const status = withFramebuffer(context, texture, () => gl.checkFramebufferStatus(gl.FRAMEBUFFER));
  if (status !== gl.FRAMEBUFFER_COMPLETE) {
    context.requireAlive();
    throw new Error(
      'Texel: the texture must have a format that can be rendered to, such as RGBA32F, R32F or RGBA8',
    );
  }
  renderable.add(texture);
}

export function tensorFromTexture(
  backend: BackendWithContext,
  data: WebGLData,
  shape: number[],
  dtype: DataType,
): TensorInfo {
  const {texture, width, height, channels = 'RGBA'} = data;
  backend.prepare();
  if (!isLiveTexture(backend.context, texture)) {
    throw new Error(
      'The texture is invalid: it must belong to the WebGL context of this backend. ' +
        'To use your own context, register a backend made by `new TexelBackend(gl)`.',
    );
  }
  requireRenderable(backend.context, texture);
  const rgba = adoptTexture(backend, texture, width, height, 'float32');
  try {
    return runKernel(backend, 'FromTexture', {rgba}, {width, channels, shape, dtype})[0];
  } finally {
    backend.disposeData(rgba.dataId);
  }
}

function fill(
  context: Context,
  texture: WebGLTexture,
  width: number,
  height: number,
  values: TypedArray,
): void {
  const {gl} = context;
  const texels = new Float32Array(4 * width * height);
  texels.set(values);
  context.use(() => {
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, width, height, gl.RGBA, gl.FLOAT, texels);
  }, 1);
}

/** Gives an RGBA32F texture with the elements in order, four to a texel; `texShape` is [height, width]. */
export function textureFromTensor(
  backend: BackendWithContext,
  dataId: TensorInfo['dataId'],
  texShape?: [number, number],
  mayUseHost = false,
): AppTexture {
  const {dtype, shape} = backend.entryOf(dataId);
  if (dtype === 'complex64' || dtype === 'string') {
    throw new Error(`Texel: dataToGPU does not take ${dtype} tensors`);
  }
  backend.prepare();
  const {context} = backend;
  const {gl} = context;
  const [height, width] =
    texShape ?? util.sizeToSquarishShape(Math.max(Math.ceil(util.sizeFromShape(shape) / 4), 1));
  const handle = backend.handleOf(dataId);
  const texture = context.use(() => createTexture(backend, width, height));
  try {
    // A device that has failed is not trusted with textures either.
    const mayFill = mayUseHost && !context.failure;
    if (mayFill && checked(backend.session.prefersHost(handle, 4 * width * height))) {
      fill(context, texture, width, height, backend.readSync(dataId) as TypedArray);
    } else {
      withFramebuffer(context, texture, (framebuffer) =>
        checked(backend.session.exportToFramebuffer(handle, framebuffer, width, height)),
      );
    }
  } catch (error) {
    gl.deleteTexture(texture);
    throw error;
  }
  const {generation} = context;
  // A restored context takes it for an error to delete what the lost one had.
  const dispose = (): void => void (generation === context.generation && gl.deleteTexture(texture));
  return {texture, texShape: [height, width], dispose};
}
