// A picture's pixels are those that WebGL uploads: sRGB, with straight alpha. This file gives what
// to upload, and the same bytes on the host.
import {createCanvas} from '../gl/canvas.js';
import type {Canvas} from '../gl/canvas.js';

export type Picture = Canvas | HTMLImageElement | HTMLVideoElement | ImageBitmap | ImageData;

/** A picture in a form that WebGL uploads with the right size, colours and alpha. */
export interface Uploadable {
  source: Canvas | ImageData | VideoFrame;
  width: number;
  height: number;
}

type Painter = CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D;

const UNIVERSAL_TEXTURE_SIZE = 4096;

/** Images and videos are painted here, on the GPU if the browser can. */
let easel: Painter | undefined;

/**
 * Where `bytesOf` paints each canvas. They share none, since Chrome moves a canvas to the GPU for good
 * once it paints something from there.
 */
const copiers = new WeakMap<object, Painter>();

/** A context apart from the backend's, which may be missing, busy or an app's. */
let reader: WebGL2RenderingContext | null = null;

const createPainter = (willReadFrequently: boolean): Painter =>
  createCanvas().getContext('2d', {willReadFrequently}) as Painter;

function paint(
  painter: Painter,
  picture: Picture | VideoFrame,
  width: number,
  height: number,
): void {
  Object.assign(painter.canvas, {width, height});
  if ('data' in picture) painter.putImageData(picture, 0, 0);
  else painter.drawImage(picture, 0, 0, width, height);
}

/**
 * WebGL uploads a bitmap as it is, premultiplied or not, and nothing tells which. As a frame, or on
 * a canvas that only shows it, it comes out straight either way. A frame needs no copy, but Chrome
 * takes no part of one that is larger than a texture.
 */
function wrapBitmap(bitmap: ImageBitmap): VideoFrame | Canvas {
  const {width, height} = bitmap;
  if (typeof VideoFrame !== 'undefined' && Math.max(width, height) <= UNIVERSAL_TEXTURE_SIZE) {
    return new VideoFrame(bitmap, {timestamp: 0});
  }
  const canvas = Object.assign(createCanvas(), {width, height}) as OffscreenCanvas;
  canvas.getContext('bitmaprenderer')?.transferFromImageBitmap(structuredClone(bitmap));
  return canvas;
}

function sourceOf(picture: Picture, width: number, height: number): Uploadable['source'] {
  if ('getContext' in picture || 'data' in picture) return picture;
  if ('close' in picture) return wrapBitmap(picture);
  // Browsers scale images and convert videos differently on the GPU and off it, so every route
  // starts from the kind of canvas on which stock paints them.
  easel ??= createPainter(false);
  paint(easel, picture, width, height);
  return easel.canvas;
}

/** Runs `use` with the picture at the given size. */
export function withUploadable<T>(
  picture: Picture,
  width: number,
  height: number,
  use: (uploadable: Uploadable) => T,
): T {
  const source = sourceOf(picture, width, height);
  try {
    return use({source, width, height});
  } catch (error) {
    // A picture from another origin taints a canvas for good.
    easel = undefined;
    throw error;
  } finally {
    if ('close' in source) source.close();
  }
}

/** Fills the bound 2D texture, whatever colour space an app has set for its own uploads. */
export function upload(gl: WebGL2RenderingContext, {source}: Uploadable): void {
  const {unpackColorSpace} = gl;
  gl.unpackColorSpace = 'srgb';
  try {
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, source);
  } finally {
    gl.unpackColorSpace = unpackColorSpace;
  }
}

/** Uploads the picture, a texture's worth at a time, and reads it back. None if WebGL cannot. */
function readThroughWebGL(
  {source, width, height}: Uploadable,
  rowLength: number,
): Uint8ClampedArray | undefined {
  if (!reader || reader.isContextLost()) {
    reader = (createCanvas() as OffscreenCanvas).getContext('webgl2');
  }
  const gl = reader;
  if (!gl) return undefined;
  const {TEXTURE_2D, FRAMEBUFFER, RGBA, UNSIGNED_BYTE} = gl;
  const side = gl.getParameter(gl.MAX_TEXTURE_SIZE) as number | null;
  if (!side) return undefined;
  const bytes = new Uint8ClampedArray(4 * rowLength * height);
  const [texture, framebuffer] = [gl.createTexture(), gl.createFramebuffer()];
  try {
    gl.bindTexture(TEXTURE_2D, texture);
    gl.bindFramebuffer(FRAMEBUFFER, framebuffer);
    gl.framebufferTexture2D(FRAMEBUFFER, gl.COLOR_ATTACHMENT0, TEXTURE_2D, texture, 0);
    gl.pixelStorei(gl.PACK_ROW_LENGTH, rowLength);
    for (let top = 0; top < height; top += side) {
      for (let left = 0; left < width; left += side) {
        const [columns, rows] = [Math.min(side, width - left), Math.min(side, height - top)];
        gl.pixelStorei(gl.UNPACK_SKIP_PIXELS, left);
        gl.pixelStorei(gl.UNPACK_SKIP_ROWS, top);
        gl.texImage2D(TEXTURE_2D, 0, gl.RGBA8, columns, rows, 0, RGBA, UNSIGNED_BYTE, source);
        gl.readPixels(
          0,
          0,
          columns,
          rows,
          RGBA,
          UNSIGNED_BYTE,
          bytes,
          4 * (top * rowLength + left),
        );
      }
    }
    return gl.getError() === gl.NO_ERROR ? bytes : undefined;
  } finally {
    gl.deleteFramebuffer(framebuffer);
    gl.deleteTexture(texture);
  }
}

function isOpaque({data, width: rowLength, height}: ImageData, width: number): boolean {
  for (let row = 0; row < height; row++) {
    for (let column = 0; column < width; column++) {
      if (data[4 * (row * rowLength + column) + 3] !== 255) return false;
    }
  }
  return true;
}

/** What `upload` would put in a texture, in rows that are padded to `rowLength` pixels. */
export function bytesOf(uploadable: Uploadable, rowLength: number): Uint8ClampedArray {
  const {source, width, height} = uploadable;
  const painter = copiers.get(source) ?? createPainter(true);
  copiers.delete(source); // It is kept only if this does not taint it.
  paint(painter, source, width, height);
  const painted = painter.getImageData(0, 0, rowLength, height);
  // Safari counts a canvas against its limit until it is collected.
  painter.canvas.width = 0;
  if ('getContext' in source) copiers.set(source, painter);
  if (isOpaque(painted, width)) return painted.data;
  // A 2D canvas premultiplies, which rounds the colours of translucent pixels away.
  return readThroughWebGL(uploadable, rowLength) ?? painted.data;
}
