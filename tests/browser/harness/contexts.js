// Backends on contexts of their own, where no program is warm and a spec may break the driver.
import * as tf from '@tensorflow/tfjs-core';
import {TexelBackend, kernelConfigs} from '../../../dist/index.js';

const NAME = 'fresh';
for (const config of kernelConfigs) tf.registerKernel({...config, backendName: NAME});

/**
 * Gives the function with which each spec of the calling group starts such a backend; its argument
 * may change the context first. The backend and its context are gone after the spec.
 */
export function freshBackends() {
  let gl;
  const remove = async () => {
    if (!gl) return;
    await tf.setBackend('texel');
    if (tf.findBackendFactory(NAME)) tf.removeBackend(NAME);
    gl.getExtension('WEBGL_lose_context')?.loseContext();
    gl = undefined;
  };
  afterEach(remove);
  return async (change = () => {}) => {
    await remove();
    gl = new OffscreenCanvas(1, 1).getContext('webgl2');
    change(gl);
    const backend = new TexelBackend(gl);
    tf.registerBackend(NAME, () => backend);
    await tf.setBackend(NAME);
    return gl;
  };
}

/** Replaces a method of one context. `replacement` gets the original first. */
export function patch(gl, name, replacement) {
  const original = gl[name].bind(gl);
  gl[name] = (...args) => replacement(original, ...args);
}
