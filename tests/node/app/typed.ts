import * as tf from '@tensorflow/tfjs-core';
import {TexelBackend, capture, explain, texelBackend, warmUp} from 'tfjs-backend-texel';
import {setWasmUrl} from 'tfjs-backend-texel/streaming';
import {version_webgl, webgl} from 'tfjs-backend-texel/webgl';

const double = capture((x: tf.Tensor1D): tf.Tensor1D => tf.add(x, x));
export const doubled: tf.Tensor1D = double(tf.tensor1d([1]));
// @ts-expect-error A captured function keeps its parameter types.
double('text');

await warmUp(() => double(doubled), {onProgress: (done, total) => done / total});
export const bytes: number = (await explain(() => double(doubled))).passes[0].bytes;
tf.registerBackend('own', () => new TexelBackend(document.createElement('canvas')));

const step = capture(() => tf.train.sgd(0.1).minimize(() => tf.sum(doubled), true));
export const loss: tf.Scalar | null = step();
interface Boxes {
  corners: tf.Tensor1D;
}
export const boxes: Boxes = capture((corners: tf.Tensor1D): Boxes => ({corners}))(doubled);

texelBackend()?.flush();
export const used: number | undefined = texelBackend()?.memory().numBytesInGPU;
setWasmUrl(`/${version_webgl}/texel.wasm`);
webgl.forceHalfFloat();
