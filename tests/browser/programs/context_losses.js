// Losing the backend's context, at once or from inside a later GL call.
import * as tf from '@tensorflow/tfjs-core';

const CALLS = [
  'drawArrays',
  'readPixels',
  'linkProgram',
  'getSyncParameter',
  'getBufferSubData',
  'texStorage3D',
  'texSubImage3D',
  'texImage2D',
  'blitFramebuffer',
  'flush',
];

export const currentGl = () => tf.backend().context.gl;

export class ContextLosses {
  count = 0;
  #callsLeft = Infinity;
  #originals = {};
  #onLoss;

  constructor(onLoss) {
    this.#onLoss = onLoss;
    const {prototype} = WebGL2RenderingContext;
    const countDown = (gl, name) =>
      gl === currentGl() && --this.#callsLeft === 0 && this.lose(name);
    for (const name of CALLS) {
      const original = (this.#originals[name] = prototype[name]);
      prototype[name] = function (...args) {
        countDown(this, name);
        return original.apply(this, args);
      };
    }
  }

  lose(call) {
    this.#callsLeft = Infinity;
    if (currentGl().isContextLost()) return;
    currentGl().getExtension('WEBGL_lose_context').loseContext();
    this.count++;
    this.#onLoss(call);
  }

  loseAfter(calls) {
    this.#callsLeft = calls;
  }

  end() {
    Object.assign(WebGL2RenderingContext.prototype, this.#originals);
  }
}
