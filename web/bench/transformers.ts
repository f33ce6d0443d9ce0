// Transformers with seeded weights. Each makes its inputs and returns one step.
import * as tf from '@tensorflow/tfjs-core';

import {random} from './inputs.js';
import type {Size} from './inputs.js';
import type {Step} from './step.js';

const HEAD_SIZE = 64;

const weight = (rows: number, columns: number): tf.Tensor =>
  random([rows, columns], -(rows ** -0.5), rows ** -0.5);

const gelu = (y: tf.Tensor): tf.Tensor =>
  tf.mul(tf.mul(y, 0.5), tf.add(tf.erf(tf.div(y, Math.SQRT2)), 1));

/** A layer norm of the last axis. */
export function norm(y: tf.Tensor): tf.Tensor {
  const {mean, variance} = tf.moments(y, -1, true);
  return tf.mul(tf.sub(y, mean), tf.rsqrt(tf.add(variance, 1e-5)));
}

/** A layer over [tokens, width]. `remember` may put earlier keys and values before the new ones. */
export function transformerLayer(width: number, heads: number) {
  const [q, k, v, o] = Array.from({length: 4}, () => weight(width, width));
  const [up, down] = [weight(width, 4 * width), weight(4 * width, width)];
  const split = (y: tf.Tensor) => tf.transpose(tf.reshape(y, [y.shape[0], heads, -1]), [1, 0, 2]);
  return (y: tf.Tensor, remember = (pair: tf.Tensor[]) => pair): tf.Tensor => {
    const normal = norm(y);
    const [queries, ...pair] = [q, k, v].map((w) => split(tf.matMul(normal, w)));
    const [keys, values] = remember(pair);
    const scores = tf.mul(tf.matMul(queries, keys, false, true), (width / heads) ** -0.5);
    const mixed = tf.transpose(tf.matMul(tf.softmax(scores), values), [1, 0, 2]);
    const z = tf.add(y, tf.matMul(tf.reshape(mixed, y.shape), o));
    return tf.add(z, tf.matMul(gelu(tf.matMul(norm(z), up)), down));
  };
}

function replace(old: tf.Tensor, next: tf.Tensor): tf.Tensor {
  old.dispose();
  return tf.keep(next);
}

export const transformers: Record<string, (size: Size) => Step> = {
  /** A vision transformer of ViT-Tiny's width, or ViT-Base's: 196 patches and a class token. */
  vit(size) {
    const width = size(192, 768);
    const image = random<tf.Tensor4D>([1, 224, 224, 3]);
    const filter = random<tf.Tensor4D>([16, 16, 3, width], -0.04, 0.04);
    const [token, places] = [random([1, width]), random([197, width])];
    const layers = Array.from({length: size(2, 12)}, () =>
      transformerLayer(width, width / HEAD_SIZE),
    );
    return (fresh) => {
      const patches = tf.reshape(tf.conv2d(fresh(image), filter, 16, 'valid'), [196, width]);
      return layers.reduce((y, layer) => layer(y), tf.add(tf.concat([token, patches]), places));
    };
  },

  /** A step generates two tokens. The cache of keys and values is longer in every step. */
  decoder(size) {
    const width = size(256, 768);
    const heads = width / HEAD_SIZE;
    const words = random([size(4000, 32000), width]);
    const layers = Array.from({length: size(4, 12)}, () => {
      const layer = transformerLayer(width, heads);
      let cache = [random([heads, 16, HEAD_SIZE]), random([heads, 16, HEAD_SIZE])];
      const remember = (pair: tf.Tensor[]) =>
        (cache = cache.map((old, i) => replace(old, tf.concat([old, pair[i]], 1))));
      return (y: tf.Tensor) => layer(y, remember);
    });
    let token = random([1], 0, 100, 'int32');
    const generate: Step = (fresh) => {
      const y = layers.reduce((x, layer) => layer(x), fresh(tf.gather(words, token)));
      const logits = tf.matMul(norm(y), words, false, true);
      // With these weights, the likeliest token would always be the last one again.
      token = replace(token, tf.argMax(tf.neg(logits), 1));
      return logits;
    };
    return (fresh) => tf.concat([generate(fresh), generate(fresh)]);
  },
};
