import * as tf from '@tensorflow/tfjs-core';
import {describeOnAllPaths, describeOnBoth} from '../harness/backends.js';
import {expectAsOnCpu, expectValues, random, tensorOf} from '../harness/values.js';
import {averageOf, convolutionOf, maximumOf, windowsOf} from '../harness/windows.js';

const run = (kernel, inputs, attributes) => tf.engine().runKernel(kernel, inputs, attributes);

/** Small whole numbers: their sums are exact in any order, and their maxima often tie. */
function whole(shape, seed) {
  const values = random(shape, {seed, low: -4, high: 5, dtype: 'int32'}).dataSync();
  return tensorOf(shape, (i) => values[i]);
}

const expectAll = (tensors, expected, tolerance) =>
  tensors.forEach((tensor, i) => expectValues(tensor.dataSync(), expected[i], tolerance));

const titleOf = ({shape, taps, strides = 1, dilations = 1, pad}) =>
  `${taps.join('x')} over ${shape.join('x')}, strides ${strides}, dilations ${dilations}, pad ${pad}`;

const UNEVEN = [
  [0, 0],
  [2, 0],
  [1, 3],
  [0, 0],
];

describeOnAllPaths('convolution gradients', () => {
  function check([forward, ofInput, ofFilter], {columns, ...geometry}, isDepthwise = false) {
    const {shape, taps, ...attributes} = geometry;
    const windows = windowsOf(geometry);
    const x = whole(shape, 1);
    const filter = whole([...taps, shape.at(-1), columns], 2);
    const dy = whole([...windows.outputs, columns * (isDepthwise ? shape.at(-1) : 1)], 3);
    const results = [
      run(forward, {x, filter}, attributes),
      run(ofInput, {dy, filter}, {...attributes, inputShape: shape}),
      run(ofFilter, {x, dy}, {...attributes, filterShape: filter.shape}),
    ];
    expect(results.map((result) => result.shape)).toEqual([dy.shape, shape, filter.shape]);
    expectAll(results, convolutionOf(windows, x, filter, dy, isDepthwise));
  }

  const IMAGES = [
    {shape: [3, 40, 41, 1], taps: [3, 3], pad: 'valid', columns: 9},
    {shape: [2, 9, 8, 8], taps: [3, 3], strides: 2, pad: 'same', columns: 1},
    {shape: [2, 7, 9, 3], taps: [2, 3], strides: [3, 2], pad: UNEVEN, columns: 6},
    {shape: [1, 9, 11, 6], taps: [3, 2], dilations: [2, 3], pad: 'same', columns: 5},
    {shape: [2, 13, 12, 2], taps: [3, 3], strides: [2, 4], dilations: [3, 2], pad: 2, columns: 2},
    {shape: [1, 5, 5, 70], taps: [3, 3], pad: 'same', columns: 6},
    {shape: [2, 6, 12, 3], taps: [2, 4], strides: [2, 4], pad: 'valid', columns: 7},
    {shape: [1, 1, 70002, 2], taps: [1, 70000], pad: 'valid', columns: 1},
    {shape: [1, 65, 64, 70], taps: [64, 64], pad: 'valid', columns: 1},
  ];
  for (const geometry of IMAGES) {
    it(`of ${titleOf(geometry)}`, () => {
      check(['Conv2D', 'Conv2DBackpropInput', 'Conv2DBackpropFilter'], geometry);
      const ends = ['', 'BackpropInput', 'BackpropFilter'];
      check(
        ends.map((end) => `DepthwiseConv2dNative${end}`),
        geometry,
        true,
      );
    });
  }

  const VOLUMES = [
    {shape: [2, 5, 4, 6, 3], taps: [3, 2, 3], strides: [2, 1, 2], pad: 'same', columns: 5},
    {shape: [1, 7, 3, 5, 4], taps: [2, 1, 2], dilations: [3, 1, 2], pad: 'valid', columns: 4},
  ];
  for (const geometry of VOLUMES) {
    it(`of ${titleOf(geometry)}`, () =>
      check(['Conv3D', 'Conv3DBackpropInputV2', 'Conv3DBackpropFilterV2'], geometry));
  }
});

describeOnBoth('window gradients', () => {
  const POOLS = [
    {shape: [2, 7, 9, 6], taps: [2, 2], strides: 2, pad: 'valid'},
    {shape: [2, 6, 7, 3], taps: [3, 4], strides: [2, 1], pad: 'same'},
    {shape: [1, 8, 8, 1], taps: [2, 1], strides: 3, pad: 'same'},
    {shape: [2, 41, 40, 2], taps: [40, 39], strides: 1, pad: 'valid'},
    {shape: [1, 3, 4, 5], taps: [99, 99], strides: 2, pad: 'same'},
    {shape: [1, 1, 70002, 2], taps: [1, 70000], strides: 1, pad: 'valid'},
    {shape: [1, 120, 130, 1], taps: [100, 100], strides: 60, pad: 'same'},
    {shape: [1, 9002, 1, 1, 2], taps: [9000, 1, 1], strides: 1, pad: 'valid'},
    {shape: [2, 5, 6, 7, 3], taps: [3, 2, 4], strides: [2, 1, 3], pad: 'same'},
  ];
  for (const geometry of POOLS) {
    it(`pool ${titleOf(geometry)}`, () => {
      const {shape, taps, strides, pad} = geometry;
      const isVolume = taps.length === 3;
      const windows = windowsOf(geometry);
      const x = whole(shape, 1);
      const dy = whole([...windows.outputs, shape.at(-1)], 2);
      const withGradient = (pool) => {
        const {value, grad} = tf.valueAndGrad((input) => pool(input, taps, strides, pad))(x, dy);
        return [value, grad];
      };
      expectAll(withGradient(isVolume ? tf.avgPool3d : tf.avgPool), averageOf(windows, x, dy), {
        absolute: 1e-5,
      });
      const {y, dx, indices} = maximumOf(windows, x, dy, {lastWins: isVolume});
      expectAll(withGradient(isVolume ? tf.maxPool3d : tf.maxPool), [y, dx]);
      if (isVolume) return;
      const argmax = (withBatch) => tf.maxPoolWithArgmax(x, taps, strides, pad, withBatch).indexes;
      const inImage = indices.map((index) => index % (x.size / shape[0]));
      expectAll([argmax(true), argmax(false)], [indices, inImage]);
    });
  }

  const DILATIONS = [
    {shape: [2, 30, 9, 5], taps: [3, 2], strides: [1, 1], dilations: [1, 1], pad: 'same'},
    {shape: [1, 11, 12, 2], taps: [2, 3], strides: [2, 3], dilations: [3, 2], pad: 'valid'},
    {shape: [1, 2, 35001, 2], taps: [2, 35000], strides: [1, 1], dilations: [1, 1], pad: 'valid'},
  ];
  for (const geometry of DILATIONS) {
    it(`dilate ${titleOf(geometry)}`, () => {
      const {shape, taps, strides, dilations, pad} = geometry;
      const windows = windowsOf(geometry);
      const [x, filter] = [whole(shape, 1), whole([...taps, shape[3]], 2)];
      const dy = whole([...windows.outputs, shape[3]], 3);
      const dilate = (a, b) => tf.dilation2d(a, b, strides, pad, dilations);
      const {value, grads} = tf.valueAndGrads(dilate)([x, filter], dy);
      const {y, dx, dw} = maximumOf(windows, x, dy, {filter});
      expectAll([value, ...grads], [y, dx, dw]);
    });
  }

  it('dilate with windows that miss the image, as TensorFlow does', () => {
    const [x, filter] = [tf.tensor4d([1, 2, 3], [1, 1, 3, 1]), tf.tensor3d([5, 7], [1, 2, 1])];
    const dilate = (a, b) => tf.dilation2d(a, b, 1, 'same', [1, 4]);
    const dy = tf.tensor4d([1, 10, 100], x.shape);
    const {value, grads} = tf.valueAndGrads(dilate)([x, filter], dy);
    const lowest = -(2 - 2 ** -23) * 2 ** 127;
    expectAll(
      [value, ...grads],
      [
        [10, lowest, 6],
        [110, 0, 1],
        [110, 1],
      ],
    );
  });

  it('refuse a window that makes an extent negative, but not zero', () => {
    const KERNELS = `Conv2D FusedConv2D Conv2DBackpropInput Conv2DBackpropFilter Conv3D
      Conv3DBackpropInputV2 Conv3DBackpropFilterV2 DepthwiseConv2dNative FusedDepthwiseConv2D
      DepthwiseConv2dNativeBackpropInput DepthwiseConv2dNativeBackpropFilter Dilation2D
      Dilation2DBackpropInput Dilation2DBackpropFilter MaxPool MaxPoolGrad MaxPoolWithArgmax
      MaxPool3D MaxPool3DGrad AvgPool AvgPoolGrad AvgPool3D AvgPool3DGrad`.split(/\s+/);
    for (const kernel of KERNELS) {
      for (const pad of ['valid', 0]) {
        const more = kernel.includes('3D') ? [1] : [];
        const withTaps = (taps) => () => {
          const filterSize = [...more, 1, taps];
          const x = tf.ones([1, ...more, 2, 3, 1]);
          const filter = tf.ones([...filterSize, 1, ...(kernel.startsWith('Dil') ? [] : [1])]);
          const dy = tf.ones([1, ...more, 2, 0, 1]);
          const shapes = kernel.includes('Pool')
            ? {filterSize}
            : {inputShape: x.shape, filterShape: filter.shape};
          return run(kernel, {x, input: x, filter, dy}, {...shapes, strides: 1, pad});
        };
        expect(withTaps(4)).withContext(kernel).not.toThrow();
        if (kernel.includes('Pool3D')) {
          expect(withTaps(5)().shape).toEqual([1, 1, 2, kernel.endsWith('Grad') ? 3 : 0, 1]);
          continue;
        }
        expect(withTaps(5))
          .withContext(kernel)
          .toThrowError(/extent would be negative/);
      }
    }
  });

  it('normalise local responses', () =>
    expectAsOnCpu(() =>
      [0, 2, 50].flatMap((radius) => {
        const normalize = (x) => tf.localResponseNormalization(x, radius, 2, 0.5, 0.75);
        const [x, dy] = [1, 2].map((seed) => random([2, 3, 5, 7], {seed}));
        return [normalize(x), tf.grad(normalize)(x, dy)];
      }),
    ));

  it('take channels first', async () => {
    await expectAsOnCpu(() => {
      const convolve = (x, filter) => tf.conv2d(x, filter, 2, 'same', 'NCHW');
      return tf.grads(convolve)([random([2, 3, 7, 6]), random([3, 2, 3, 5])], random([2, 5, 4, 3]));
    });
    const [x, filter] = [whole([2, 3, 4, 5, 2], 1), whole([2, 2, 2, 2, 3], 2)];
    const first = (tensor) => tf.transpose(tensor, [0, 4, 1, 2, 3]);
    const attributes = {filterSize: 2, strides: 1, pad: 'same'};
    for (const kernel of ['Conv3D', 'MaxPool3D']) {
      const result = run(kernel, {x: first(x), filter}, {...attributes, dataFormat: 'NCDHW'});
      expectAll([result], [first(run(kernel, {x, filter}, attributes)).dataSync()]);
    }
  });

  it('follow a pool whose extent was rounded up', () => {
    const x = tensorOf([1, 1, 3, 1], (i) => i);
    const pool = (input) => tf.maxPool(input, [1, 2], [1, 2], 0, 'ceil');
    expectAll([tf.grad(pool)(x, tf.tensor4d([5, 7], [1, 1, 2, 1]))], [[0, 5, 7]]);
  });

  it('keep an infinite gradient to the taps and pixels that it meets', () => {
    const x = tensorOf([1, 1, 4, 1], (i) => i + 1);
    const dy = tf.tensor4d([Infinity, 1, 1, 1], [1, 1, 4, 1]);
    const ofFilter = tf.grad((filter) => tf.conv2d(x, filter, 1, 'same'));
    const ofPool = tf.grad((input) => tf.maxPool(input, [1, 2], 1, 'same'));
    expectAll(
      [ofFilter(tf.ones([1, 3, 1, 1]), dy), ofPool(x, dy)],
      [
        [6, Infinity, Infinity],
        [0, Infinity, 1, 2],
      ],
    );
  });

  it('find maxima among extreme values', () => {
    const argmax = (values, dtype) =>
      tf.maxPoolWithArgmax(tf.tensor4d(values, [1, 1, 6, 1], dtype), [1, 2], 2, 'valid').indexes;
    const integers = [2 ** 24, 2 ** 24 + 1, -(2 ** 31), -(2 ** 31), 2 ** 31 - 1, 2 ** 31 - 2];
    const dilated = tf.dilation2d(
      tf.tensor4d(integers.slice(0, 2), [1, 1, 2, 1], 'int32'),
      tf.tensor3d([0, 2], [1, 2, 1], 'int32'),
      1,
      'valid',
    );
    expectAll(
      [argmax([NaN, -Infinity, NaN, NaN, -3e38, -2e38]), argmax(integers, 'int32'), dilated],
      [[1, -1, 5], [1, 2, 4], [2 ** 24 + 3]],
    );
  });

  it('are zero or empty for an empty batch', () => {
    const convolve = (x, filter) => tf.maxPool(tf.conv2d(x, filter, 2, 'same'), 2, 1, 'same');
    const inputs = [tf.zeros([0, 4, 4, 1]), tf.ones([2, 1, 1, 2])];
    expectAll(tf.grads(convolve)(inputs, tf.zeros([0, 2, 2, 2])), [[], [0, 0, 0, 0]]);
  });

  it('name what is wrong with their arguments', () => {
    const [dy, filter] = [tf.ones([1, 2, 2, 3]), tf.ones([3, 3, 2, 3])];
    const transposed = (inputShape) => () =>
      run('Conv2DBackpropInput', {dy, filter}, {inputShape, strides: 2, pad: 'same'});
    expect(transposed([1, 9, 4, 2])).toThrowError(/dy must have shape \[1,5,2,3\]/);
    expect(transposed([1, 4, 4, 5])).toThrowError(/input has 5 channels/);
    expect(transposed([4, 4, 2])).toThrowError(/inputShape must have 4 extents/);
    expect(transposed([1, -4, 4, 2])).toThrowError(/negative extent/);
    expect(() => run('LRN', {x: dy}, {depthRadius: -1, bias: 1, alpha: 1, beta: 1})).toThrowError(
      /depthRadius must not be negative/,
    );
  });
});
