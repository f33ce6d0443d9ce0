import {GraphModel, loadGraphModelSync, registerOp, deregisterOp} from '@tensorflow/tfjs-converter';
import * as tf from '@tensorflow/tfjs-core';
import * as tfl from '@tensorflow/tfjs-layers';
import {captureModels} from '../../../dist/index.js';
import {describeOn, describeOnBoth} from '../harness/backends.js';
import {graphModelOf} from '../harness/graph_model.js';
import {countsOf} from '../harness/meter.js';
import {expectValues, random} from '../harness/values.js';

const CLOSE = {relative: 1e-5, absolute: 1e-6};
const CLASSES = {GraphModel, LayersModel: tfl.LayersModel};

let undo;
let models;

const own = (model) => (models.push(model), model);
const sequential = (...layers) => own(tfl.sequential({layers}));
const dense = (options) => tfl.layers.dense({units: 24, inputShape: [24], ...options});
const graph = (nodes, weights = {w: random([24, 24])}) =>
  own(loadGraphModelSync(graphModelOf(nodes, weights)));
const PRODUCT = [['y', 'MatMul', 'x', 'w']];

function withCapturedModels() {
  beforeEach(() => {
    undo = captureModels(CLASSES);
    models = [];
  });
  afterEach(() => {
    undo();
    for (const model of models) model.dispose();
  });
}

/** Gives a call's values, whether it ran kernels, and what it adds to `tf.memory()`. */
async function observe(call) {
  const counts = () => ['numTensors', 'numDataBuffers', 'numBytes'].map((key) => tf.memory()[key]);
  const before = counts();
  const {runKernel} = tf.engine();
  let ranKernels = false;
  tf.engine().runKernel = (...args) => ((ranKernels = true), runKernel.apply(tf.engine(), args));
  const results = [
    await Promise.try(call).finally(() => (tf.engine().runKernel = runKernel)),
  ].flat();
  const added = counts().map((count, i) => count - before[i]);
  return {values: await Promise.all(results.map((result) => result.data())), ranKernels, added};
}

/** Makes the call three times on a new input, each beside the plain call. */
async function expectAsPlain(call, isReplayed, input = (seed) => random([40, 24], {seed})) {
  let last;
  for (let seed = 0; seed < 3; seed++) {
    const x = input(seed);
    last = await observe(() => call(x));
    // Nothing is replayed while it is profiled.
    tf.engine().state.profiling = true;
    const plain = await observe(() => call(x)).finally(() => (tf.engine().state.profiling = false));
    expect(last.added).toEqual(plain.added);
    plain.values.forEach((values, i) => expectValues(last.values[i], values, CLOSE));
  }
  expect(last.ranKernels).withContext('whether it ran kernels').toBe(!isReplayed);
}

describeOnBoth('captureModels', () => {
  withCapturedModels();

  it('replays each way to call a graph model', async () => {
    const model = graph([...PRODUCT, ['z', 'Relu', 'y']]);
    await expectAsPlain((x) => model.predict(x), true);
    await expectAsPlain((x) => model.execute({x}, ['z', 'y']), true);
    await expectAsPlain((x) => model.executeAsync(x, 'y'), true);
    expect(model.executeAsync(random([40, 24]), 'y')).toBeInstanceOf(Promise);
  });

  it('replays each way to call a layers model, for each shape', async () => {
    const model = sequential(dense(), tfl.layers.batchNormalization(), dense());
    await expectAsPlain((x) => model.predict(x), true);
    await expectAsPlain((x) => model.predict(x, {batchSize: 7}), true);
    await expectAsPlain((x) => model.predictOnBatch(x), true);
    await expectAsPlain((x) => model.model.execute(x, model.layers[0].output.name), true);
    await expectAsPlain(
      (x) => model.predict(x),
      true,
      (seed) => random([3, 24], {seed}),
    );
  });

  it('replays a recurrent layer, unless it has a state', async () => {
    const make = (stateful) =>
      sequential(tfl.layers.lstm({units: 4, batchInputShape: [2, 3, 5], stateful}));
    const plain = make(false);
    await expectAsPlain(
      (x) => plain.predict(x),
      true,
      (seed) => random([2, 3, 5], {seed}),
    );
    const [stateful, x] = [make(true), random([2, 3, 5])];
    const results = [1, 2, 3, 4].map(() => stateful.predict(x).dataSync().join());
    expect(new Set(results).size).toBe(4);
  });

  it('follows new weights, edited weights, training and changed layers', async () => {
    const model = sequential(dense());
    const [layer] = model.layers;
    const kept = [random([24, 24], {seed: 5}), random([24])];
    model.compile({optimizer: 'sgd', loss: 'meanSquaredError'});
    for (const change of [
      () => {},
      () => model.setWeights(kept),
      () => model.fit(random([8, 24]), random([8, 24], {seed: 2})),
      () => model.setWeights(kept),
      () => (layer.bias.read().dataSync()[0] = 7),
      () => (layer.activation = tfl.layers.activation({activation: 'tanh'}).activation),
      () => model.add(dense()),
    ]) {
      await change();
      await expectAsPlain((x) => model.predict(x), true);
    }
  });

  it("follows a graph's replaced weight", async () => {
    const model = graph(PRODUCT);
    await expectAsPlain((x) => model.predict(x), true);
    model.weights.w[0] = random([24, 24], {seed: 9});
    await expectAsPlain((x) => model.predict(x), true);
  });

  it('runs layers of an app as they are', async () => {
    let factor = 1;
    class Scale extends tfl.layers.Layer {
      static className = 'Scale';
      call = (inputs) => tf.mul([inputs].flat()[0], factor);
    }
    class ScaledDense extends dense().constructor {
      call(inputs) {
        return tf.mul(super.call(inputs), factor);
      }
    }
    const hooked = dense();
    const candidates = [
      sequential(dense(), new Scale({})),
      sequential(new ScaledDense({units: 24, inputShape: [24]})),
      sequential(
        tfl.layers.reshape({inputShape: [24], targetShape: [2, 12]}),
        tfl.layers.timeDistributed({layer: new Scale({})}),
      ),
      sequential(hooked),
    ];
    await expectAsPlain((x) => candidates.at(-1).predict(x), true);
    hooked.call = (inputs) => tf.mul([inputs].flat()[0], factor);
    for (const model of candidates) {
      await expectAsPlain(
        (x) => model.predict(x),
        false,
        (seed) => random([40, 24], {seed: (factor = seed + 2)}),
      );
    }
  });

  it('runs as it is a graph that reads a value, is random, or has a custom op', async () => {
    const reshaping = graph([['y', 'Reshape', 'w', 'x']]);
    await expectAsPlain(
      (x) => reshaping.predict(x),
      false,
      (i) => tf.tensor1d([2 ** i, -1], 'int32'),
    );

    const noisy = graph(
      [
        ['shape', 'Shape', 'x'],
        ['y', 'RandomUniform', 'shape'],
      ],
      {},
    );
    const x = random([4]);
    expect(new Set([1, 2, 3, 4].map(() => noisy.predict(x).dataSync().join())).size).toBe(4);

    let calls = 0;
    registerOp('Count', ({inputs}) => tf.add(inputs[0], ++calls));
    const counting = graph([['y', 'Count', 'x']], {});
    const counts = [1, 2, 3].map(() => counting.predict(tf.scalar(0)).dataSync()[0]);
    deregisterOp('Count');
    expect(counts).toEqual([1, 2, 3]);
  });

  it('runs as it is a graph whose results share their data', async () => {
    const model = graph([...PRODUCT, ['same', 'Identity', 'y'], ['input', 'Identity', 'x']]);
    await expectAsPlain((x) => model.execute(x, ['y', 'same']), false);
    await expectAsPlain((x) => model.execute(x, 'input'), false);
  });

  it("sees a kernel that the app has put in the place of Texel's", async () => {
    const model = graph([['y', 'Relu', 'x']], {});
    await expectAsPlain((x) => model.predict(x), true);
    const original = tf.getKernel('Relu', tf.getBackend());
    spyOn(console, 'warn');
    tf.registerKernel({...original, kernelFunc: ({inputs}) => tf.neg(inputs.x)});
    await expectAsPlain((x) => model.predict(x), false).finally(() => tf.registerKernel(original));
  });

  it('leaves gradients, and the errors of wrong calls', async () => {
    const model = graph(PRODUCT);
    const x = random([40, 24]);
    await expectAsPlain((input) => model.predict(input), true);
    const gradientOf = (f) =>
      tf
        .grad((input) => tf.sum(f(input)))(x)
        .dataSync();
    expectValues(
      gradientOf((x) => model.predict(x)),
      gradientOf((x) => tf.matMul(x, model.weights.w[0])),
      CLOSE,
    );
    const before = tf.memory().numTensors;
    for (let i = 0; i < 3; i++) {
      expect(() => model.execute(x, 'nothing')).toThrowError(/output 'nothing' is not found/);
    }
    expect(tf.memory().numTensors).toBe(before);
    const layers = tfl.sequential({layers: [dense()]});
    await expectAsPlain((input) => layers.predict(input), true);
    layers.dispose();
    expect(() => layers.predict(x)).toThrowError(/disposed/);
  });

  it('goes on across changes of backend', async () => {
    const [model, first] = [graph(PRODUCT), tf.getBackend()];
    for (const backend of [first, 'cpu', 'texel-cpu', first]) {
      await tf.setBackend(backend);
      await expectAsPlain((x) => model.predict(x), backend !== 'cpu');
    }
  });

  it('is undone', async () => {
    const model = graph(PRODUCT);
    await expectAsPlain((x) => model.predict(x), true);
    undo();
    await expectAsPlain((x) => model.predict(x), false);
  });

  it('names what it expects', () => {
    for (const wrong of [undefined, {}, tf, {GraphModel: 3}]) {
      expect(() => captureModels(wrong)).toThrowError(/captureModels: expected tfjs's classes/);
    }
  });
});

describeOn('captureModels', 'texel-cpu', {}, () => {
  withCapturedModels();

  it('still refuses an index out of range', () => {
    const model = sequential(tfl.layers.embedding({inputDim: 5, outputDim: 4, inputLength: 1}));
    for (let i = 0; i < 3; i++) model.predict(tf.tensor2d([[i]])).dataSync();
    expect(() => model.predict(tf.tensor2d([[5]]))).toThrowError(/not in \[0, 4\]/);
  });
});

describeOn('captureModels', 'texel', {}, () => {
  withCapturedModels();

  it('draws just what the plain call does, with its programs', async () => {
    const model = sequential(
      tfl.layers.conv2d({filters: 8, kernelSize: 3, inputShape: [20, 20, 4]}),
      tfl.layers.batchNormalization(),
      tfl.layers.reLU(),
    );
    const frame = () => countsOf(() => tf.sum(model.predict(random([1, 20, 20, 4]))).data());
    const [plain, recorded, replayed] = [await frame(), await frame(), await frame()];
    expect([recorded.programs, replayed.programs, replayed.draws]).toEqual([0, 0, plain.draws]);
  });

  it('gives a result that is read after a lost context, and later ones', async () => {
    const model = graph(PRODUCT);
    const x = random([40, 24]);
    const expected = tf.matMul(x, model.weights.w[0]).dataSync();
    await expectAsPlain((input) => model.predict(input), true);
    const unread = model.predict(x);
    tf.backend().context.gl.getExtension('WEBGL_lose_context').loseContext();
    expectValues(await unread.data(), expected, CLOSE);
    await expectAsPlain((input) => model.predict(input), true);
  });

  it("frees a disposed model's textures at once", () => {
    const before = tf.memory().numBytesInGPU;
    const model = tfl.sequential({layers: [dense()]});
    for (let i = 0; i < 3; i++) tf.tidy(() => model.predict(random([40, 24])).dataSync());
    expect(tf.memory().numBytesInGPU).toBeGreaterThan(before);
    model.dispose();
    expect(tf.memory().numBytesInGPU).toBe(before);
  });
});
