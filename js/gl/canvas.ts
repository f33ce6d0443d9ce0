import {expectArgument, isObject} from '../arguments.js';

export type Canvas = HTMLCanvasElement | OffscreenCanvas;

export type ContextSource = Canvas | WebGL2RenderingContext;

const ATTRIBUTES: WebGLContextAttributes = {
  antialias: false,
  depth: false,
  stencil: false,
  premultipliedAlpha: false,
  powerPreference: 'high-performance',
};

/** False in Node and in jsdom. Where it is true, the device may still give no context. */
export const mayHaveWebGL2 = (): boolean => typeof WebGL2RenderingContext !== 'undefined';

export function createCanvas(): Canvas {
  if (typeof document !== 'undefined') {
    return Object.assign(document.createElement('canvas'), {width: 1, height: 1});
  }
  if (typeof OffscreenCanvas !== 'undefined') return new OffscreenCanvas(1, 1);
  throw new Error('Texel needs a canvas for this, and there is none here');
}

export function expectSource(caller: string, source: ContextSource): void {
  const isSource = isObject(source) && ('getContext' in source || 'texStorage3D' in source);
  expectArgument(isSource, caller, 'a canvas or a WebGL2 context', source);
}

export function glOf(source: ContextSource): WebGL2RenderingContext {
  const gl = 'getContext' in source ? source.getContext('webgl2', ATTRIBUTES) : source;
  if (!gl || !('texStorage3D' in gl)) {
    throw new Error('Texel needs WebGL2, which is not available here');
  }
  return gl;
}

export function rendererOf(gl: WebGL2RenderingContext): string {
  const info = gl.getExtension('WEBGL_debug_renderer_info');
  return String(gl.getParameter(info ? info.UNMASKED_RENDERER_WEBGL : gl.RENDERER));
}
