// Finding the context that an app gave to stock's own `setWebGLContext`, which keeps it private.
import {env} from '@tensorflow/tfjs-core';

import {intercept} from '../intercept.js';

/** Stock makes a context for itself on a canvas of the default size, with these attributes off. */
function isStocksOwn(gl: WebGL2RenderingContext): boolean {
  const {canvas} = gl;
  const {alpha, antialias, depth, premultipliedAlpha} = gl.getContextAttributes() ?? {};
  const isUnused = canvas.width === 300 && canvas.height === 150 && !(canvas as Node).isConnected;
  return isUnused && !(alpha || antialias || depth || premultipliedAlpha);
}

/**
 * Evaluates one of stock's flags, and stops it at its first step with a context. That is to ask
 * whether the one that it holds is lost, or else to make one.
 */
export function contextGivenToStock(): WebGL2RenderingContext | undefined {
  const {flagRegistry} = env() as unknown as {flagRegistry: Record<string, {evaluationFn(): void}>};
  const held: WebGL2RenderingContext[] = [];
  const halt = (): never => {
    throw new Error('halted');
  };
  const flags = env().getFlags();
  const version = flags.WEBGL_VERSION;
  flags.WEBGL_VERSION = 2;
  const stops = [
    intercept(WebGL2RenderingContext.prototype, 'isContextLost', (_, __, gl) => {
      held.push(gl);
      halt();
    }),
    ...[globalThis.HTMLCanvasElement, globalThis.OffscreenCanvas]
      .filter(Boolean)
      .map(({prototype}) => intercept(prototype, 'getContext', halt)),
  ];
  try {
    flagRegistry.WEBGL_FENCE_API_ENABLED.evaluationFn();
  } catch {
    // It was halted.
  }
  for (const stop of stops) stop();
  if (version === undefined) delete flags.WEBGL_VERSION;
  else flags.WEBGL_VERSION = version;
  return held.find((gl) => !gl.isContextLost() && !isStocksOwn(gl));
}
