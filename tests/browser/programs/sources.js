// The twins that come from outside: inputs, pictures and weights.
import * as tf from '@tensorflow/tfjs-core';

export const small = (world, shape) => world.write(shape, () => world.choices.below(7) - 3);

function picture(world) {
  const {below, pick, oneIn} = world.choices;
  const pixels = new ImageData(pick([4, 5, 16]), pick([1, 4, 9]));
  const isPainted = oneIn(2);
  // A canvas would round the colours of translucent pixels.
  pixels.data.set(pixels.data.map((_, i) => (isPainted && i % 4 === 3 ? 255 : below(256))));
  const {width, height} = pixels;
  const canvas = Object.assign(document.createElement('canvas'), {width, height});
  canvas.getContext('2d').putImageData(pixels, 0, 0);
  const channels = pick([1, 3, 4]);
  return world.call(`fromPixelsOf${isPainted ? 'Canvas' : 'ImageData'}`, [], () =>
    tf.browser.fromPixels(isPainted ? canvas : pixels, channels),
  );
}

/** Of any rank and dtype. Drivers differ on infinite halves, so there are none with those. */
function oddity(world) {
  const {below, pick, oneIn, shape} = world.choices;
  const dtype = pick(['float32', 'float32', 'int32', 'bool']);
  const hasSpecials = oneIn(2) && dtype === 'float32' && !tf.env().get('TEXEL_HALF');
  const number = () => (hasSpecials && oneIn(60) ? pick([NaN, Infinity, -Infinity]) : below(9) - 4);
  return world.write(shape(), dtype === 'bool' ? () => below(2) : number, dtype);
}

export function input(world) {
  const {below, pick, pickWeighted} = world.choices;
  const [rows, columns] = [pick([1, 3, 8, 16, 36, 64, 256, 384]), pick([4, 5, 8, 16])];
  function batch() {
    const first = below(2 * rows);
    const data = small(world, [3 * rows, columns]);
    return world.call(`batchFrom${first}`, [data], (x) => tf.slice(x, first, rows));
  }
  return pickWeighted([
    [4, () => small(world, [rows, columns])],
    [2, batch],
    [1, picture],
    [2, oddity],
  ])(world);
}

const WEIGHTS = {
  halves: ({below}) => below(7) - 3,
  grid: ({below}) => (below(31) - 15) * 211,
  // The first is more than 2^16 steps from the others.
  floats: (choices, i) => (i === 0 ? 70001 : WEIGHTS.grid(choices) + choices.below(3)),
};

/** Whole numbers of one of these kinds. With TEXEL_HALF, only halves would stay as they are. */
export function weights(world, shape, kind = world.choices.pick(Object.keys(WEIGHTS))) {
  if (tf.env().get('TEXEL_HALF')) kind = 'halves';
  return {...world.write(shape, (i) => WEIGHTS[kind](world.choices, i)), kind};
}

/** As tfjs's loader decodes bytes. Only ops that move elements are exact on these. */
export const quantised = (world, shape) =>
  world.write(shape, () => world.choices.below(256) * 0.3137 - 41.7);
