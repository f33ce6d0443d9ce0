// The layers of a random model. They compute with whole numbers that are small enough for every
// order of a sum to be exact, and whatever follows an activation is small enough for a half.
import * as tf from '@tensorflow/tfjs-core';
import {chooser} from '../harness/choices.js';
import {MAX_SIZE, OPERATION_NAMES, finite, operate} from '../harness/random_graph.js';
import {quantised, small, weights} from './sources.js';
import {WINOGRAD_CHANNELS, WINOGRAD_IMAGES} from './winograd.js';

const MAX_MAGNITUDE = 12;
const [MAX_ROWS, MAX_COLUMNS] = [512, 64];

const isTame = ({plain}) =>
  plain.values.every((x) => !isFinite(x) || (Number.isInteger(x) && Math.abs(x) <= MAX_MAGNITUDE));

/** Unlike a clip, a remainder hides no wrong value. */
const tamed = (world, x) =>
  isTame(x) ? x : world.call('tame', [x], (a) => tf.sub(tf.mod(tf.floor(finite(a)), 7), 3));

/** Gives x as a tame matrix of finite floats. */
function asMatrix(world, x) {
  const change = (label, compute) => (x = world.call(label, [x], compute));
  if (x.plain.dtype !== 'float32') change('float', (a) => tf.cast(a, 'float32'));
  if (!x.plain.values.every(Number.isFinite)) change('finite', finite);
  if (x.tensor.rank !== 2) change('rows', (a) => tf.reshape(a, [-1, a.shape.at(-1) ?? 1]));
  const [rows, columns] = x.plain.shape;
  if (rows > MAX_ROWS || columns > MAX_COLUMNS) {
    change('corner', (a) => tf.slice(a, 0, [Math.min(rows, 256), Math.min(columns, 16)]));
  }
  return tamed(world, x);
}

const columnsOf = (x) => x.plain.shape[1];
const relu6 = (world, x) => world.call('relu6', [x], tf.relu6);
const matMul = (world, x, by) => world.call('matMul', [x, by], tf.matMul);
const biased = (world, x) => world.call('add', [x, small(world, [columnsOf(x)])], tf.add);
const project = (world, x, columns) => matMul(world, x, small(world, [columnsOf(x), columns]));

function dense(world, x, columns) {
  const {pick, pickWeighted} = world.choices;
  const depth = columnsOf(x);
  const fill = pick([0, 1, tf.env().get('TEXEL_HALF') ? 2 : 2049]);
  const [shape, label, view] = pickWeighted([
    [3, [[depth, columns]]],
    [1, [[columns, depth], 'transpose', tf.transpose]],
    [
      1,
      [
        [depth, columns - 1],
        `padWith${fill}`,
        (a) =>
          tf.pad(
            a,
            [
              [0, 0],
              [1, 0],
            ],
            fill,
          ),
      ],
    ],
  ]);
  const matrix = weights(world, shape);
  const by = view ? world.call(label, [matrix], view) : matrix;
  if (matrix.kind !== 'grid') return matMul(world, x, by);
  // In a product, the levels of a grid are right only to a few roundings.
  return world.call('roundedMatMul', [x, by], (a, b) => tf.round(tf.matMul(a, b)));
}

/** Takes the rows as the pixels of an image, and gives rows again. */
function onImage(world, label, [x, ...others], compute) {
  const [rows, channels] = x.plain.shape;
  const width = [16, 4, 1].find((side) => rows % side === 0 && side * side <= rows);
  return world.call(label, [x, ...others], (a, ...rest) => {
    const y = compute(tf.reshape(a, [1, -1, width, channels]), ...rest);
    return tf.reshape(y, [-1, y.shape[3]]);
  });
}

function convolution(world, x, channels, stride = 1) {
  const filter = small(world, [3, 3, columnsOf(x), channels]);
  return onImage(world, `conv2dBy${stride}`, [x, filter], (a, b) =>
    tf.conv2d(a, b, stride, 'same'),
  );
}

function depthwise(world, x) {
  const stride = world.choices.pick([1, 1, 2]);
  const filter = small(world, [3, 3, columnsOf(x), 1]);
  return onImage(world, `depthwiseBy${stride}`, [x, filter], (a, b) =>
    tf.depthwiseConv2d(a, b, stride, 'same'),
  );
}

/** Each takes a tame matrix, and the twins that came before it. */
const LAYERS = {
  dense: (world, x) => biased(world, dense(world, x, world.choices.pick([4, 8, 20]))),

  elementwise(world, x, earlier) {
    const {pick, oneIn} = world.choices;
    const [rows, columns] = x.plain.shape;
    const alike = earlier.filter(({plain}) => `${plain.shape}` === `${x.plain.shape}`);
    const partner =
      alike.length > 0 && !oneIn(3)
        ? asMatrix(world, pick(alike))
        : small(world, pick([[rows, columns], [columns], [rows, 1], []]));
    const name = pick(['add', 'sub', 'mul', 'maximum']);
    const ops = {add: tf.add, sub: tf.sub, mul: tf.mul, maximum: tf.maximum};
    return world.call(name, [x, partner], ops[name]);
  },

  convolution: (world, x) =>
    relu6(world, convolution(world, x, world.choices.pick([4, 16]), world.choices.pick([1, 2]))),

  winograd(world, x) {
    const [height, width] = world.choices.pick(WINOGRAD_IMAGES);
    const rows = height * width;
    const repeat = (a) => tf.slice(tf.tile(a, [Math.ceil(rows / a.shape[0]), 1]), 0, rows);
    const pixels = project(world, world.call('repeat', [x], repeat), WINOGRAD_CHANNELS);
    return convolution(world, relu6(world, pixels), WINOGRAD_CHANNELS);
  },

  separable(world, x) {
    const filter = small(world, [1, 1, columnsOf(x), 4]);
    return onImage(world, 'pointwise', [relu6(world, depthwise(world, x)), filter], (a, b) =>
      tf.conv2d(a, b, 1, 'same'),
    );
  },

  pool: (world, x) => onImage(world, 'maxPool', [x], (a) => tf.maxPool(a, 3, 2, 'same')),

  /** The weights are quarters along each axis, so sixteen times the result is whole. */
  upsampling(world, x) {
    const halfPixelCenters = world.choices.oneIn(2);
    return onImage(world, `upsample${halfPixelCenters ? 'Centres' : 'Corners'}`, [x], (a) => {
      const size = a.shape.slice(1, 3).map((side) => 2 * side);
      return tf.mul(tf.image.resizeBilinear(a, size, false, halfPixelCenters), 16);
    });
  },

  /** The 1x1 convolution may be moved before the resize. */
  decoding(world, x) {
    const filter = small(world, [1, 1, columnsOf(x), Math.min(columnsOf(x), 4)]);
    return onImage(world, 'upsampleAndProject', [x, filter], (a, b) => {
      const size = a.shape.slice(1, 3).map((side) => 2 * side);
      return tf.mul(tf.conv2d(tf.image.resizeBilinear(a, size), b, 1, 'same'), 4);
    });
  },

  /** A gate from all the rows, and a skip connection, which the product may work out as it reads. */
  excitation(world, x) {
    const squeezed = world.call('squeeze', [x], (a) => tf.mod(tf.sum(a, 0), 3));
    const skipped = relu6(world, project(world, x, columnsOf(x)));
    const mixed = world.call('excite', [x, squeezed, skipped], (a, gate, b) =>
      tf.add(tf.mul(a, gate), b),
    );
    return project(world, mixed, 8);
  },

  transposedConvolution: (world, x) =>
    onImage(
      world,
      'conv2dTranspose',
      [x, small(world, [2, 2, world.choices.pick([1, 3, 4]), columnsOf(x)])],
      (a, b) =>
        tf.conv2dTranspose(a, b, [1, 2 * a.shape[1], 2 * a.shape[2], b.shape[2]], 2, 'same'),
    ),

  /** The product or the window may scale each texel as it fetches it. */
  gated(world, x) {
    const gated = world.call('mul', [x, small(world, [columnsOf(x)])], tf.mul);
    return world.choices.oneIn(2) ? project(world, gated, 8) : depthwise(world, gated);
  },

  batchNorm(world, x) {
    const product = matMul(world, x, weights(world, [columnsOf(x), 8], 'floats'));
    const [mean, offset, scale] = [0, 1, 2].map(() => small(world, [8]));
    const inputs = [product, mean, world.write([8], () => 1), offset, scale];
    return world.call('batchNorm', inputs, (...tensors) => tf.batchNorm(...tensors, 0));
  },

  /** The graph of a log-softmax, without the functions that would round. */
  statistics: (world, x) =>
    world.call('rowStatistics', [x], (a) => {
      const centred = tf.sub(a, tf.max(a, 1, true));
      return tf.sub(centred, tf.sum(centred, 1, true));
    }),

  branches(world, x) {
    const {below, pick} = world.choices;
    const branch = () => relu6(world, dense(world, x, pick([4, 8])));
    const parts = Array.from({length: 2 + below(2)}, branch);
    return world.call('concat', parts, (...tensors) => tf.concat(tensors, 1));
  },

  /** The wide value suits strips, and a skip connection may need it again. */
  bottleneck(world, x) {
    const {oneIn} = world.choices;
    const wide = relu6(world, project(world, x, 64));
    const narrow = project(world, oneIn(2) ? relu6(world, depthwise(world, wide)) : wide, 4);
    if (!oneIn(3) || narrow.plain.shape[0] !== x.plain.shape[0]) return narrow;
    return world.call('concat', [narrow, oneIn(2) ? x : wide], (...parts) => tf.concat(parts, 1));
  },

  /** With no activation, the window may compute the wide value itself. */
  expansion: (world, x) => depthwise(world, biased(world, project(world, x, 32))),

  lookUp(world) {
    const {below, pick, oneIn} = world.choices;
    let table = pick([weights, quantised])(world, [24, 8]);
    if (oneIn(2)) {
      const fill = pick([0, -1000001]);
      table = world.call(`padWith${fill}`, [table], (a) =>
        tf.pad(
          a,
          [
            [1, 0],
            [0, 0],
          ],
          fill,
        ),
      );
    }
    const indices = world.write([pick([3, 40])], () => below(24), 'int32');
    return world.call('gather', [table, indices], tf.gather);
  },
};

/** One of the random graphs'. Stock's `cpu` differs from Texel on NaN and on integers. */
function operation(world, x, earlier) {
  const {pick, newSeed} = world.choices;
  const [name, seed] = [pick(OPERATION_NAMES), newSeed()];
  const alike = earlier.filter((other) => other.tensor.size === x.tensor.size && isTame(other));
  const compute = (a, ...others) => operate(name, chooser(seed), a, others);
  return world.call(name, [tamed(world, x), ...alike.slice(-1)], compute, {reference: 'texel-cpu'});
}

/** Gives the result of some layer on any twin x. It may use those of `earlier` too. */
export function anyLayer(world, x, earlier) {
  const {pick, oneIn} = world.choices;
  // A tensor that is no matrix tends to stay with the operations, which take any rank.
  const operates = x.tensor.size <= MAX_SIZE && (x.tensor.rank === 2 ? oneIn(3) : !oneIn(4));
  if (operates) return operation(world, x, earlier);
  return pick(Object.values(LAYERS))(world, asMatrix(world, x), earlier);
}
