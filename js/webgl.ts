// Importing this puts Texel in the place of stock's 'webgl' backend. It exports all of stock's names.
import {forceHalfFloat, replaceWebGL, version} from './index.js';

export * from './index.js';
export type {TexelMemoryInfo as WebGLMemoryInfo} from './index.js';
export {gpgpu_util, webgl_util} from './stock/utilities.js';
export type {WebGLTimingInfo} from './stock/utilities.js';

export const version_webgl = version;
export const webgl = {forceHalfFloat};

replaceWebGL({isLazy: true});
