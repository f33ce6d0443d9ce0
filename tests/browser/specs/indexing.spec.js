import * as tf from '@tensorflow/tfjs-core';
import {capture} from '../../../dist/index.js';
import {describeOn, describeOnBoth, describeOnGpu} from '../harness/backends.js';
import {countsOf} from '../harness/meter.js';
import {expectAsOnCpu, expectValues, random, tensorOf} from '../harness/values.js';

const integers = (shape, high, seed = 3) => random(shape, {seed, low: 0, high, dtype: 'int32'});
const vector = (values) => tf.tensor1d(values, 'int32');

describeOnBoth('gather', () => {
  it('takes slices of every size, along every axis', () =>
    expectAsOnCpu(() => {
      const x = tf.neg(random([3, 5, 2, 7]));
      return [
        ...[0, 1, 2, 3].map((axis) => tf.gather(x, integers([2, 3], x.shape[axis]), axis)),
        tf.gather(x, integers([3, 4], 7), 3, 1),
        tf.gather(x, integers([3, 5, 6], 2), 2, 2),
        tf.gather(tf.transpose(x), vector([6, 0]), 0),
        tf.gather(random([9, 2]), integers([11], 9)),
        tf.gather(random(Array(8).fill(2)), vector([1, 1, 0]), 5),
        tf.gatherND(x, integers([4, 3], 2)),
        tf.gatherND(x, tf.zeros([2, 0], 'int32')),
      ];
    }, {}));

  it('moves every dtype exactly', async () => {
    const picks = vector([1, 0]);
    const take = (x) => tf.gather(x, picks).data();
    expectValues(await take(vector([2147483647, -16777217])), [-16777217, 2147483647]);
    expectValues(await take(tf.tensor1d([true, false])), [0, 1]);
    expectValues(await take(tf.complex([1, NaN], [Infinity, 4])), [NaN, 4, 1, Infinity]);
    expect(await tf.gatherND(tf.tensor1d(['a', 'b']), [[1], [1]]).data()).toEqual(['b', 'b']);
  });

  it('makes one-hot rows of any dtype', async () => {
    const hot = tf.oneHot(vector([2, -1, 3]), 3, 16777217, -1);
    expectValues(await hot.data(), [-1, -1, 16777217, ...Array(6).fill(-1)]);
    expectValues(await tf.oneHot(1, 2, Infinity, 0, 'float32').data(), [0, Infinity]);
  });
});

describeOnBoth('scatter', () => {
  // One pass, then a sort with no, one and two levels of totals.
  const CASES = [
    {count: 5, slots: 7, inner: 6},
    {count: 200, slots: 900, inner: 2},
    {count: 3001, slots: 5, inner: 7},
    {count: 20011, slots: 1, inner: 1},
    {count: 20011, slots: 3000, inner: 4},
  ];
  for (const {count, slots, inner} of CASES) {
    it(`puts ${count} updates of ${inner} in ${slots} slots`, () =>
      expectAsOnCpu(() => {
        const indices = integers([count, 1], slots);
        const updates = tf.cast(integers([count, inner], 100, 5), 'float32');
        return [
          tf.scatterND(indices, updates, [slots, inner]),
          tf.tensorScatterUpdate(random([slots, inner]), indices, updates),
        ];
      }, {}));
  }

  it('keeps an infinity in its segment, and drops ids out of range', async () => {
    const x = tensorOf([6000], (i) => [Infinity, 1, NaN][i] ?? 1);
    const ids = tensorOf([6000], (i) => [0, 1, 2, 3, -2147483648, 2147483647][i % 6], 'int32');
    expectValues(await tf.unsortedSegmentSum(x, ids, 5).data(), [Infinity, 1000, NaN, 1000, 0]);
  });

  it('sums int32 exactly', async () => {
    const x = tensorOf([1001], () => 16777217, 'int32');
    const sums = tf.unsortedSegmentSum(x, tf.zeros([1001], 'int32'), 1);
    expectValues(await sums.data(), [Math.imul(1001, 16777217)]);
  });

  it('counts bins, for each row', () =>
    expectAsOnCpu(() => {
      const x = integers([3, 700], 12);
      return [
        tf.bincount(tf.reshape(x, [-1]), tf.zeros([0]), 10),
        tf.denseBincount(x, random([3, 700]), 10),
        tf.denseBincount(x, tf.zeros([0], 'int32'), 14, true),
      ];
    }));

  it('takes no updates at all', async () => {
    const none = tf.zeros([0, 1], 'int32');
    expectValues(await tf.scatterND(none, tf.zeros([0]), [2]).data(), [0, 0]);
    expectValues(await tf.tensorScatterUpdate([3, 4], none, tf.zeros([0])).data(), [3, 4]);
  });

  it('names what is wrong with its input', () => {
    const [x, indices] = [tf.ones([2, 3]), tf.zeros([2, 1], 'int32')];
    const refuses = (kernel, inputs, attributes, message) =>
      expect(() => tf.engine().runKernel(kernel, inputs, attributes)).toThrowError(message);
    refuses('GatherV2', {x, indices: x}, {axis: 0}, /indices must be int32, not float32/);
    refuses('GatherNd', {params: x, indices: tf.zeros([3], 'int32')}, {}, /rank of \[2,3\]/);
    refuses('ScatterNd', {indices, updates: x}, {shape: [4, 4]}, /must have shape \[2,4\]/);
    refuses('ScatterNd', {indices, updates: x}, {shape: [2 ** 30, 3]}, /the limit is/);
    refuses('UnsortedSegmentSum', {x, segmentIds: vector([0])}, {numSegments: 1}, /must start/);
    refuses('Bincount', {x: indices, weights: tf.zeros([0])}, {size: -1}, /negative/);
    refuses('OneHot', {indices}, {depth: -2}, /negative/);
  });
});

for (const threshold of [0, 1000]) {
  describeOn(
    `indices out of range, host threshold ${threshold},`,
    'texel',
    {TEXEL_HOST_THRESHOLD: threshold},
    () => {
      it('read zero and write nothing', async () => {
        const x = tf.tensor2d([1, 2, 3, 4], [2, 2]);
        // A fetch outside a texture gives zero anyway, so these would land on other elements.
        for (const inner of [1, 3, 4]) {
          const ones = tf.ones([5, 2, inner]).cumsum(1);
          const picked = tf.gather(ones, vector([-1, 1, 2, 2147483647]), 1);
          const expected = [0, 2, 0, 0].flatMap((value) => Array(inner).fill(value));
          expectValues(await picked.data(), Array(5).fill(expected).flat());
        }
        // The first two would be in range as flat indices.
        const coordinates = tf.tensor2d([0, 2, 1, -1, 1, 1], [3, 2], 'int32');
        expectValues(await tf.gatherND(x, coordinates).data(), [0, 0, 4]);
        expectValues(await tf.tensorScatterUpdate(x, coordinates, [7, 8, 9]).data(), [1, 2, 3, 9]);
      });
    },
  );
}

describeOn('indices out of range on texel-cpu', 'texel-cpu', {}, () => {
  it('are errors', () => {
    expect(() => tf.gatherND(tf.ones([2, 2]), [[0, 2]])).toThrowError(/2 is not in \[0, 1\]/);
    expect(() => tf.scatterND([[-1]], [1], [3])).toThrowError(/-1 is not in \[0, 2\]/);
    expect(() => tf.bincount(vector([-4]), [], 3)).toThrowError(/must not be negative: -4/);
  });

  it('are not looked for in the arguments of a captured function', async () => {
    const table = tf.tensor1d([5, 6, 7]);
    const lookUp = capture((i) => [
      tf.gather(table, tf.abs(i)),
      tf.scatterND(tf.reshape(i, [2, 1]), [8, 9], [3]),
      tf.bincount(i, [], 3),
    ]);
    const results = lookUp(vector([2, 0]));
    expectValues(await tf.concat(results).data(), [7, 5, 9, 0, 8, 1, 0, 1]);
    lookUp.dispose();
  });
});

describeOnGpu('the gradient of a gather', () => {
  it('reads back only its result', async () => {
    const gradient = tf.grad((table) => tf.gather(table, tf.zeros([5000], 'int32')));
    const {reads} = await countsOf(async () => {
      expectValues(await gradient(tf.ones([2, 3])).data(), [5000, 5000, 5000, 0, 0, 0]);
    });
    expect(reads).toBe(1);
  });
});
