// Single ops and short chains. Each makes its inputs and returns one step.
import * as tf from '@tensorflow/tfjs-core';

import {random} from './inputs.js';
import type {Size} from './inputs.js';
import type {Step} from './step.js';
import {transformerLayer} from './transformers.js';

type Images = tf.Tensor4D;

const repeat = <T>(count: number, x: T, f: (x: T) => T): T =>
  count === 0 ? x : repeat(count - 1, f(x), f);

const matmulSide = (size: Size): number => size(384, 2048);
const convolutionSides = (size: Size): number[] => size([48, 32], [256, 64]);

/** The floating-point operations in a step, for the share of the device's peak. */
export const operations: Partial<Record<string, (size: Size) => number>> = {
  matmul: (size) => 8 * 2 * matmulSide(size) ** 3,
  conv3x3: (size) => 6 * 2 * 9 * (convolutionSides(size)[0] * convolutionSides(size)[1]) ** 2,
};

export const ops: Record<string, (size: Size) => Step> = {
  matmul(size) {
    const n = matmulSide(size);
    const [x, w] = [random([n, n]), random([n, n], -(n ** -0.5), n ** -0.5)];
    return (fresh) => repeat(8, fresh(x), (y) => tf.matMul(y, w));
  },
  conv3x3(size) {
    const [n, c] = convolutionSides(size);
    const [x, w] = [random<Images>([1, n, n, c]), random<Images>([3, 3, c, c], -0.1, 0.1)];
    return (fresh) => repeat(6, fresh(x), (y) => tf.relu(tf.conv2d(y, w, 1, 'same')));
  },
  depthwise(size) {
    const n = size(64, 512);
    const [x, w] = [random<Images>([1, n, n, 96]), random<Images>([3, 3, 96, 1], -0.5, 0.5)];
    return (fresh) => repeat(6, fresh(x), (y) => tf.depthwiseConv2d(y, w, 1, 'same'));
  },
  'conv-transpose'(size) {
    const n = size(24, 256);
    const [x, w] = [random<Images>([1, n, n, 32]), random<Images>([3, 3, 32, 32])];
    return (fresh) => tf.conv2dTranspose(fresh(x), w, [1, 2 * n, 2 * n, 32], 2, 'same');
  },
  elementwise(size) {
    const n = size(512, 4096);
    const [base, b] = [random([n, n], 0.5, 4), random([n])];
    return (fresh) => {
      const x = fresh(base);
      const smooth = tf.selu(
        tf.add(tf.mul(tf.sin(x), tf.sigmoid(tf.log(x))), tf.sinh(tf.rsqrt(x))),
      );
      const stepped = tf.add(tf.mod(tf.floor(x), 3), tf.mul(tf.sign(b), tf.round(x)));
      return tf.where(tf.greater(x, 2), smooth, stepped);
    };
  },
  transformer(size) {
    const width = size(128, 512);
    const [x, layer] = [random([size(64, 512), width]), transformerLayer(width, 4)];
    return (fresh) => repeat(4, fresh(x), layer);
  },
  fft(size) {
    const shape = size([8, 1024], [256, 4096]);
    const [real, imaginary] = [random(shape), random(shape)];
    return (fresh) => tf.abs(tf.spectral.fft(tf.complex(fresh(real), imaginary)));
  },
  scatter(size) {
    const n = size(2048, 65536);
    const [indices, updates] = [random([n, 1], 0, n, 'int32'), random([n, 8])];
    return (fresh) => tf.scatterND(indices, fresh(updates), [n, 8]);
  },
  cumsum(size) {
    const x = random(size([64, 4096], [1024, 8192]));
    return (fresh) => tf.cumsum(fresh(x), 1);
  },
  topk(size) {
    const x = random(size([16, 16384], [256, 32768]));
    return (fresh) => tf.topk(fresh(x), 16).values;
  },
  'search-sorted'(size) {
    const [sorted, x] = [tf.linspace(-1, 1, 4096), random([size(65536, 2 ** 21)])];
    return (fresh) => tf.cast(tf.searchSorted(sorted, fresh(x)), 'float32');
  },
  camera(size) {
    const canvas = document.createElement('canvas');
    [canvas.width, canvas.height] = size([640, 480], [1920, 1080]);
    const paint = canvas.getContext('2d') as CanvasRenderingContext2D;
    let frame = 0;
    return () => {
      paint.fillStyle = `hsl(${37 * frame} 80% 50%)`;
      paint.fillRect(frame++, 0, 400, 300);
      const image = tf.expandDims<Images>(
        tf.cast(tf.reverse(tf.browser.fromPixels(canvas), 1), 'float32'),
      );
      return tf.sub(
        tf.div(tf.image.resizeBilinear(tf.image.rotateWithOffset(image, 0.1), [256, 256]), 127.5),
        1,
      );
    };
  },
};
