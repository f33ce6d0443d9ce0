// Seeded graphs over all primitives. Every value is a whole number, NaN or infinite, so each way
// of computing a graph must give exactly the same, whatever the order of its sums.
import * as tf from '@tensorflow/tfjs-core';
import {chooser} from './choices.js';
import {tensorOf} from './values.js';

/** For a longer run: npm test -- specs --only='random graphs' --flags=FIRST_SEED:100,SEEDS:5000 */
tf.env().registerFlag('FIRST_SEED', () => 1);
tf.env().registerFlag('SEEDS', () => 24);

export const MAX_SIZE = 6000;

const float = (x) => tf.cast(x, 'float32');
const number = (x) => (x.dtype === 'bool' ? tf.cast(x, 'int32') : x);
/** Keeps later products exact. */
const bounded = (x) => tf.clipByValue(x, -30, 30);
export const finite = (x) => tf.where(tf.isFinite(float(x)), float(x), tf.zerosLike(float(x)));

/** The choices, and the forms of x, that operations pick from. `partner()` broadcasts with x. */
function materials(choices, x, others) {
  const {below, pick, tensor, factors} = choices;
  const ranked = x.rank > 0 ? x : tf.reshape(x, [1]);
  const axis = below(ranked.rank);
  const reshaped = (rank) => tf.reshape(x, factors(x.size, rank));
  function partner() {
    const alike = [x, ...others].filter((other) => other.size === x.size);
    if (below(2) === 0) return tf.reshape(pick(alike), x.shape);
    const shape = x.shape.slice(below(x.rank + 1)).map((size) => pick([size, size, 1]));
    return tensor(shape, x.dtype);
  }
  return {
    ...choices,
    x,
    ranked,
    axis,
    reshaped,
    partner,
    taps: [1 + below(3), 1 + below(4)],
    stride: 1 + below(2),
    images: () => float(reshaped(4)),
    rows: () => number(reshaped(2)),
    indices: (count, limit) => tensorOf([count], () => below(limit), 'int32'),
  };
}

const gradientAt = (x, f) => bounded(tf.grad((input) => tf.sum(f(input)))(finite(x)));

const OPERATIONS = {
  arithmetic: ({pick, x, partner}) =>
    bounded(pick([tf.add, tf.sub, tf.mul, tf.maximum, tf.minimum])(number(x), number(partner()))),
  multiplyAdd: ({x, partner}) =>
    bounded(tf.add(tf.mul(number(x), number(partner())), number(partner()))),
  compare: ({pick, x, partner}) =>
    pick([tf.less, tf.equal, tf.greaterEqual])(number(x), number(partner())),
  where: ({x, partner}) =>
    tf.where(tf.cast(partner(), 'bool'), x, tf.cast(tf.neg(number(x)), x.dtype)),
  unary: ({pick, x}) => pick([tf.abs, tf.neg, tf.relu, tf.sign, tf.relu6])(number(x)),
  mod: ({pick, x}) => tf.mod(number(x), tf.scalar(pick([3, -5]), 'int32')),
  cast: ({pick, x}) => bounded(number(tf.cast(x, pick(['float32', 'int32', 'bool'])))),
  reshape: ({below, reshaped}) => reshaped(1 + below(5)),
  transpose({below, x}) {
    const order = x.shape.map((_, i) => [below(9), i]).sort();
    return tf.transpose(
      x,
      order.map(([, i]) => i),
    );
  },
  reverse: ({ranked, axis}) => tf.reverse(ranked, axis),
  stridedSlice({below, pick, ranked}) {
    const begin = ranked.shape.map((size) => below(size) & pick([0, 4, 15]));
    const strides = ranked.shape.map(() => pick([1, 1, 2]));
    return tf.stridedSlice(ranked, begin, ranked.shape, strides);
  },
  pad({below, pick, ranked, axis}) {
    const padding = [pick([0, 1, 4]), pick([0, 2, 4])];
    return tf.pad(ranked, ranked.shape.map(() => [0, 0]).with(axis, padding), below(2));
  },
  tile: ({below, ranked, axis}) =>
    tf.tile(ranked, ranked.shape.map(() => 1).with(axis, 2 + below(3))),
  concat({extent, tensor, ranked, axis}) {
    const written = tensor(ranked.shape.with(axis, extent()), ranked.dtype);
    return tf.concat([ranked, tf.reverse(ranked), written], axis);
  },
  reduce({below, pick, ranked, axis}) {
    const axes = pick([axis, [...new Set([axis, 0])], null]);
    return bounded(pick([tf.sum, tf.max, tf.min])(number(ranked), axes, below(2) === 0));
  },
  argMax: ({ranked, axis}) => tf.argMax(finite(ranked), axis),
  sumBelowMax({ranked}) {
    const a = number(ranked);
    return bounded(tf.sum(tf.sub(a, tf.max(a, -1, true)), -1));
  },
  cumsum: ({below, ranked, axis}) =>
    bounded(tf.cumsum(number(ranked), axis, below(2) === 0, below(2) === 0)),
  topk: ({below, ranked}) => tf.topk(finite(ranked), 1 + below(ranked.shape.at(-1))).indices,
  searchSorted: ({x}) =>
    tf.searchSorted(tf.tensor1d([-3, -1, 0, 0, 2]), tf.reshape(finite(x), [-1])),
  gather: ({extent, indices, ranked, axis}) =>
    tf.gather(ranked, indices(extent(), ranked.shape[axis]), axis),
  segmentSum({indices, rows}) {
    const updates = rows();
    return bounded(tf.unsortedSegmentSum(updates, indices(updates.shape[0], 5), 5));
  },
  matMul({below, extent, tensor, rows}) {
    const [a, flip] = [rows(), below(2) === 0];
    return bounded(tf.matMul(a, tensor([a.shape[flip ? 0 : 1], extent()], a.dtype), flip));
  },
  batchMatMul({reshaped}) {
    const a = number(reshaped(3));
    return bounded(tf.matMul(a, tf.slice(a, [0, 0, 0], [-1, 1, -1]), false, true));
  },
  conv2d({extent, tensor, images, taps, stride}) {
    const a = images();
    return bounded(tf.conv2d(a, tensor([...taps, a.shape[3], extent()]), stride, 'same'));
  },
  depthwiseConv2d({tensor, images, taps, stride}) {
    const a = images();
    return bounded(tf.depthwiseConv2d(a, tensor([...taps, a.shape[3], 1]), stride, 'same'));
  },
  maxPool: ({images, taps, stride}) => tf.maxPool(images(), taps, stride, 'same'),
  maxPoolGradient: ({images, stride}) =>
    gradientAt(images(), (a) => tf.mul(tf.maxPool(a, 2, stride, 'same'), 3)),
  inputGradient: ({tensor, images, taps, stride}) =>
    gradientAt(images(), (a) =>
      tf.square(tf.conv2d(tf.sign(a), tensor([...taps, a.shape[3], 2]), stride, 'same')),
    ),
  filterGradient({tensor, images, taps, stride}) {
    const a = finite(images());
    const gradient = tf.grad((filter) => tf.sum(tf.conv2d(a, filter, stride, 'same')));
    return bounded(gradient(tensor([...taps, a.shape[3], 3])));
  },
  resizeBilinear({images}) {
    const a = finite(images());
    return bounded(tf.mul(tf.image.resizeBilinear(a, [2 * a.shape[1], a.shape[2]]), 2));
  },
  fftAndBack({rows}) {
    const a = tf.sign(finite(rows()));
    return tf.round(tf.real(tf.spectral.ifft(tf.spectral.fft(tf.complex(a, a)))));
  },
};

export const OPERATION_NAMES = Object.keys(OPERATIONS);

/** Makes a new tensor from x, and perhaps from those of `others` that have its size. */
export const operate = (name, choices, x, others) =>
  tf.tidy(() => tf.clone(OPERATIONS[name](materials(choices, x, others))));

export function randomInputs(seed) {
  const {pick, tensor, shape} = chooser(-seed);
  return [0, 1].map(() =>
    tensor(
      shape(),
      pick(['float32', 'float32', 'int32', 'bool']),
      seed % 3 === 0 ? [NaN, Infinity, -Infinity] : [],
    ),
  );
}

/** Runs the graph of a seed, and gives the values that it has not disposed on the way. */
export function runRandomGraph(seed, inputs) {
  const choices = chooser(seed);
  const {below, pick} = choices;
  const values = inputs.map((input) => tf.clone(input));
  for (let step = 0; step < 10; step++) {
    const x = below(3) > 0 ? values.at(-1) : pick(values);
    const y = operate(pick(OPERATION_NAMES), choices, x, values);
    if (y.size <= MAX_SIZE) values.push(y);
    else y.dispose();
    if (values.length > 3 && below(2) === 0) {
      values.splice(below(values.length - 1), 1)[0].dispose();
    }
  }
  return values;
}
