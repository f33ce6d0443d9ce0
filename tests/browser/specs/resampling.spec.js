import * as tf from '@tensorflow/tfjs-core';
import {explain} from '../../../dist/index.js';
import {describeOnBoth, describeOnGpu} from '../harness/backends.js';
import {countsOf} from '../harness/meter.js';
import {expectAsOnCpu, expectValues, random, tensorOf} from '../harness/values.js';

const {resizeBilinear, resizeNearestNeighbor, rotateWithOffset, cropAndResize, transform} =
  tf.image;

/** Values of alignCorners and halfPixelCenters. */
const ALIGNMENTS = [
  [false, false],
  [true, false],
  [false, true],
];
const RESIZES = [
  {shape: [2, 5, 7, 3], size: [8, 16]},
  {shape: [1, 13, 9, 1], size: [4, 32]},
  {shape: [3, 6, 5, 2], size: [1, 4]},
  {shape: [1, 1, 4, 9], size: [4, 8]},
  {shape: [2, 8, 12, 4], size: [2, 4]},
  {shape: [1, 3, 2, 5], size: [6, 8]},
];
const run = (kernel, inputs, attributes) => () => tf.engine().runKernel(kernel, inputs, attributes);

describeOnBoth('resizing', () => {
  for (const {shape, size} of RESIZES) {
    it(`takes ${shape.join('x')} to ${size.join('x')}`, () =>
      expectAsOnCpu(
        () =>
          ALIGNMENTS.flatMap((alignment) => [
            resizeBilinear(random(shape), size, ...alignment),
            resizeNearestNeighbor(random(shape), size, ...alignment),
          ]),
        {absolute: 1e-6},
      ));
  }

  it('picks the exact pixel where index times size passes 2^32', async () => {
    const [from, to] = [100003, 70001];
    const indices = tensorOf([1, from, 1], (i) => 2 ** 30 + i, 'int32');
    expectValues(
      await resizeNearestNeighbor(indices, [1, to], false, true).data(),
      Array.from({length: to}, (_, o) => 2 ** 30 + Math.floor(((2 * o + 1) * from) / (2 * to))),
    );
  });

  it('keeps NaN from the pixels in which it has no weight', async () => {
    const x = tf.tensor3d([1, NaN, 3, 5, 7, 9], [2, 3, 1]);
    const expected = [1, NaN, NaN, NaN, 3, 3, 5, 6, 7, 8, 9, 9];
    expectValues(await resizeBilinear(x, [2, 6]).data(), expected);
  });

  it('leaves a flat image exactly flat', async () => {
    const y = resizeBilinear(tf.fill([3, 5, 3], 255, 'int32'), [7, 11], false, true);
    expectValues(await y.data(), Array(7 * 11 * 3).fill(255));
  });

  it('takes empty batches and sizes', () => {
    expect(resizeBilinear(tf.zeros([0, 2, 2, 3]), [3, 3]).shape).toEqual([0, 3, 3, 3]);
    expect(resizeNearestNeighbor(tf.zeros([1, 2, 2, 3]), [0, 3]).shape).toEqual([1, 0, 3, 3]);
  });

  it('refuses what it cannot do', () => {
    const images = tf.zeros([1, 2, 2, 1]);
    const resize = (attributes) => run('ResizeBilinear', {images}, attributes);
    expect(resize({size: [-1, 2]})).toThrowError(/size must not be negative/);
    expect(resize({size: [1e6, 1e6]})).toThrowError(/limit/);
    expect(resize({size: [3, 3], alignCorners: true, halfPixelCenters: true})).toThrowError(/both/);
    expect(() => resizeBilinear(tf.zeros([1, 0, 2, 1]), [2, 2])).toThrowError(/axis of 0 pixels/);
    expect(run('ResizeBilinearGrad', {images, dy: tf.zeros([2, 2, 2, 1])}, {})).toThrowError(/dy/);
  });
});

describeOnBoth('the gradient of resizing', () => {
  /** The transpose of resizing one axis, from resizing each of its pixels alone. */
  async function weightsOf(resize, from, to, alignment) {
    return resize(tf.reshape(tf.eye(from), [1, from, from]), [1, to], ...alignment).data();
  }

  function applyAlong(weights, values, from, to, inner) {
    const sums = new Float64Array((values.length / to) * from);
    values.forEach((value, index) => {
      const line = Math.floor(index / inner);
      const first = Math.floor(line / to) * from * inner + (index % inner);
      for (let i = 0; i < from; i++) {
        sums[first + i * inner] += weights[(line % to) * from + i] * value;
      }
    });
    return sums;
  }

  for (const {shape, size} of [...RESIZES, {shape: [1, 2, 3, 2], size: [1, 15001]}]) {
    it(`is the transpose of taking ${shape.join('x')} to ${size.join('x')}`, async () => {
      const [batch, height, width, channels] = shape;
      const dy = random([batch, ...size, channels]);
      for (const resize of [resizeBilinear, resizeNearestNeighbor]) {
        for (const alignment of ALIGNMENTS) {
          const dx = tf.grad((x) => resize(x, size, ...alignment))(tf.zeros(shape), dy);
          const across = await weightsOf(resize, width, size[1], alignment);
          const down = await weightsOf(resize, height, size[0], alignment);
          const narrowed = applyAlong(across, await dy.data(), width, size[1], channels);
          const expected = applyAlong(down, narrowed, height, size[0], width * channels);
          expect(dx.shape).toEqual(shape);
          expectValues(await dx.data(), expected, {absolute: 2e-6 * Math.sqrt(dy.size)});
        }
      }
    });
  }

  it('keeps an infinity from the pixels in which it has no weight', async () => {
    const dy = tf.tensor3d([1, 2, Infinity, 2, 1], [1, 5, 1]);
    const dx = tf.grad((x) => resizeBilinear(x, [1, 5], true))(tf.zeros([1, 3, 1]), dy);
    expectValues(await dx.data(), [2, Infinity, 2]);
  });
});

describeOnBoth('warping', () => {
  it('rotates, with a number or a colour around the image', () =>
    expectAsOnCpu(
      () => [
        rotateWithOffset(random([2, 9, 14, 1]), 0.3, -7),
        rotateWithOffset(random([1, 11, 6, 3]), -2, [1, 2, 3], [0.2, 0.7]),
        rotateWithOffset(random([1, 8, 8, 4]), 1, [1, 2, 3]),
        rotateWithOffset(random([2, 5, 7, 6]), 4, Infinity),
      ],
      {},
    ));

  for (const fillMode of ['constant', 'reflect', 'wrap', 'nearest']) {
    it(`projects with the fill mode '${fillMode}'`, () =>
      expectAsOnCpu(() => {
        const matrix = tf.tensor2d([[1.93, 0.41, -9.17, -0.63, 2.21, -4.37, 0.011, -0.007]]);
        return ['nearest', 'bilinear'].map((interpolation) =>
          transform(random([1, 4, 5, 6]), matrix, interpolation, fillMode, 3, [11, 13]),
        );
      }));
  }

  it('projects every image of a batch, by one matrix or by its own', async () => {
    const images = tf.tensor4d([1, 2, 3, 4], [2, 1, 2, 1]);
    const shift = (by) => [1, 0, by, 0, 1, 0, 0, 0];
    expectValues(await transform(images, [shift(1)]).data(), [2, 0, 4, 0]);
    expectValues(await transform(images, [shift(1), shift(-1)]).data(), [2, 0, 0, 3]);
  });

  it('fills the pixels that a projection puts nowhere', async () => {
    for (const entry of [NaN, Infinity]) {
      const matrix = [[1, 0, entry, 0, 1, 0, 0, 0]];
      const y = transform(tf.ones([1, 1, 2, 1]), matrix, 'bilinear', 'reflect', 9);
      expectValues(await y.data(), [9, 9]);
    }
  });

  it('crops boxes that are flipped or stick out', () =>
    expectAsOnCpu(() => {
      const boxes = random([7, 4], {low: -0.3, high: 1.3});
      const indices = random([7], {low: 0, high: 3, dtype: 'int32'});
      return ['bilinear', 'nearest'].flatMap((method) => [
        cropAndResize(random([3, 9, 8, 5]), boxes, indices, [6, 7], method, -4),
        cropAndResize(random([3, 4, 11, 1]), boxes, indices, [1, 5], method),
      ]);
    }));

  it('breaks ties for the nearest pixel as TensorFlow does, in float32', async () => {
    const round = Math.fround;
    const sides = Array.from({length: 121}, (_, i) => [Math.floor(i / 11) / 10, (i % 11) / 10]);
    const boxes = sides.map(([from, to]) => [0, from, 0, to]);
    const indices = tf.zeros([boxes.length], 'int32');
    for (const [last, gaps] of [
      [5, 6],
      [15, 14],
      [35, 10],
    ]) {
      const image = tensorOf([1, 1, last + 1, 1], (i) => i);
      const y = cropAndResize(image, boxes, indices, [1, gaps + 1], 'nearest');
      const expected = sides.flatMap((side) => {
        const [from, to] = side.map(round);
        const pitch = round(round(round(to - from) * last) / gaps);
        const at = (i) => round(round(from * last) + round(i * pitch));
        return Array.from({length: gaps + 1}, (_, i) => Math.abs(Math.round(at(i))));
      });
      expectValues(await y.data(), expected);
    }
  });

  it('keeps the last pixel of a box that ends at the edge', async () => {
    const boxes = tensorOf([64, 4], (i) => (i & 2 ? 1 : i / 257));
    const y = cropAndResize(tf.ones([1, 30, 38, 1]), boxes, tf.zeros([64], 'int32'), [8, 12]);
    expectValues(await y.data(), Array(y.size).fill(1));
  });

  it('crops zeros from images that do not exist, and the fill for a box of NaN', async () => {
    const boxes = tensorOf([5, 4], (i) => (i === 16 ? NaN : 0.5));
    const indices = tf.tensor1d([1, 2, -1, 2 ** 31 - 1, 0], 'int32');
    const y = cropAndResize(tf.ones([2, 3, 3, 1]), boxes, indices, [1, 1], 'bilinear', 7);
    expectValues(await y.data(), [1, 0, 0, 0, 7]);
  });

  it('refuses parameters of the wrong shape', () => {
    const image = tf.zeros([2, 2, 2, 5]);
    const crop = {image, boxes: tf.zeros([2, 4]), boxInd: tf.zeros([3], 'int32')};
    expect(run('CropAndResize', crop, {cropSize: [1, 1]})).toThrowError(/boxes must have shape/);
    expect(run('Transform', {image, transforms: tf.zeros([3, 8])}, {})).toThrowError(/transforms/);
    expect(() => rotateWithOffset(image, 1, [1, 2, 3])).toThrowError(/3 values .* 5 channels/);
  });
});

describeOnBoth('a 1x1 convolution of enlarged images', () => {
  const project = (x, columns = 3) => tf.conv2d(x, random([1, 1, x.shape[3], columns]), 1, 'same');

  for (const resize of ['resizeBilinear', 'resizeNearestNeighbor']) {
    it(`follows ${resize}, however that is reshaped or used again`, () =>
      expectAsOnCpu(() => {
        const large = tf.image[resize](random([2, 12, 10, 6]), [20, 15], false, true);
        const bias = random([5]);
        const filter = random([1, 1, 6, 5]);
        return [
          project(large),
          project(large, 9),
          project(tf.reshape(large, [2, 15, 20, 6])),
          project(tf.reshape(large, [2, 20, 15 * 2, 3])),
          tf.conv2d(large, filter, 2, 'same'),
          tf.conv2d(large, filter, 1, 1),
          tf.fused.conv2d({x: large, filter, strides: 1, pad: 'same', bias, activation: 'relu'}),
          large,
        ];
      }));
  }

  it('keeps NaN from the pixels in which it has no weight', async () => {
    const x = tf.tensor([1, 1, 3, NaN, 5, 5, 7, 7], [1, 1, 4, 2]);
    const y = tf.conv2d(tf.image.resizeBilinear(x, [1, 8]), tf.ones([1, 1, 2, 1]), 1, 'same');
    expectValues(await y.data(), [2, NaN, NaN, NaN, 10, 12, 14, 14]);
  });
});

describeOnGpu('resampling', () => {
  it('comes after a 1x1 convolution that adds no channels, unless that is turned off', async () => {
    const workOf = async (columns) => {
      const large = () => tf.image.resizeBilinear(random([1, 16, 16, 8]), [32, 32]);
      const {passes} = await explain(() => tf.conv2d(large(), random([1, 1, 8, columns]), 1, 0));
      return passes.flatMap(({primitives}) => primitives).join();
    };
    expect([await workOf(8), await workOf(12)]).toEqual(['MatMul,Resize', 'Resize,MatMul']);
    tf.env().set('TEXEL_DISABLE', 'lateResizes');
    expect(await workOf(8)).toBe('Resize,MatMul');
  });

  it('rotates by a new angle with one draw and no upload', async () => {
    const image = random([1, 9, 9, 3]);
    await rotateWithOffset(image, 0.1).data();
    const counts = await countsOf(() => rotateWithOffset(image, 0.2, 5).data());
    expect(counts).toEqual(jasmine.objectContaining({draws: 1, programs: 0, uploads: 0}));
  });
});
