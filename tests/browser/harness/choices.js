// The seeded choices that random graphs and programs are made of.
import * as tf from '@tensorflow/tfjs-core';
import {generator, tensorOf} from './values.js';

const MAX_SIZE_OF_SHAPE = 1500;

export function chooser(seed) {
  const next = generator(seed);
  const below = (count) => Math.floor(next() * count);
  const pick = (list) => list[below(list.length)];
  /** Takes pairs of a weight and an item. */
  const pickWeighted = (pairs) => pick(pairs.flatMap(([weight, item]) => Array(weight).fill(item)));
  const oneIn = (count) => below(count) === 0;
  const newSeed = () => below(2 ** 31);
  const extent = () => pick([1, 1, 2, 3, 4, 4, 5, 7, 8, 8, 12, 16]);
  function tensor(shape, dtype = 'float32', specials = []) {
    const value = () => (specials.length > 0 && below(60) === 0 ? pick(specials) : below(9) - 4);
    return tensorOf(shape, dtype === 'bool' ? () => below(2) : value, dtype);
  }
  function shape() {
    const extents = Array.from({length: pick([0, 1, 2, 2, 3, 3, 4, 4, 5, 8])}, extent);
    for (let axis = 0; tf.util.sizeFromShape(extents) > MAX_SIZE_OF_SHAPE; axis++) {
      extents[axis] = 1 + below(2);
    }
    return extents;
  }
  /** Another shape of the same size. */
  function factors(size, rank) {
    const extents = Array(rank).fill(1);
    for (let prime = 2; size > 1; prime++) {
      for (; size % prime === 0; size /= prime) extents[below(rank)] *= prime;
    }
    return extents;
  }
  return {below, pick, pickWeighted, oneIn, newSeed, extent, tensor, shape, factors};
}
