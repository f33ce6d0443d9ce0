// What changes between the calls of a captured function.
import * as tf from '@tensorflow/tfjs-core';
import {capture} from '../../../dist/index.js';
import {describeOnBoth} from '../harness/backends.js';

function paint(canvas, grey) {
  const painter = canvas.getContext('2d');
  painter.fillStyle = `rgb(${grey} ${grey} ${grey})`;
  painter.fillRect(0, 0, canvas.width, canvas.height);
  return canvas;
}

describeOnBoth('a captured function', () => {
  beforeEach(() => spyOn(console, 'warn'));

  it('reads its pictures at each call, at their present size', () => {
    const canvas = new OffscreenCanvas(4, 2);
    const fn = jasmine
      .createSpy()
      .and.callFake((picture) => tf.sum(tf.browser.fromPixels(picture)));
    const sum = capture(fn);
    const {numTensors} = tf.memory();
    const sumOf = (grey) => tf.tidy(() => sum(paint(canvas, grey)).arraySync());
    expect([10, 20, 30].map(sumOf)).toEqual([240, 480, 720]);
    expect(fn.calls.count()).toBe(1);
    canvas.width = 8;
    expect([10, 20].map(sumOf)).toEqual([480, 960]);
    expect(tf.memory().numTensors).toBe(numTensors);
    expect(console.warn).not.toHaveBeenCalled();
    sum.dispose();
  });

  it('is simply called if it paints, and says so once', () => {
    const canvas = new OffscreenCanvas(1, 1);
    let grey = 0;
    const two = capture(() =>
      [1, 2].map(() => tf.max(tf.browser.fromPixels(paint(canvas, ++grey)))),
    );
    const seen = [1, 2, 3, 4].flatMap(() => two().map((x) => x.arraySync()));
    expect(seen).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
    expect(console.warn).toHaveBeenCalledOnceWith(jasmine.stringMatching(/canvas.*outside/));
    two.dispose();
  });

  it('assigns to a variable that is its argument', () => {
    const [a, b] = [1, 10].map((value) => tf.variable(tf.scalar(value)));
    const add = capture((variable, x) => variable.assign(tf.add(variable, x)));
    for (const variable of [a, b, a]) add(variable, tf.scalar(2));
    expect([a.arraySync(), b.arraySync()]).toEqual([5, 12]);
    tf.dispose([a, b]);
    add.dispose();
  });

  it('draws a new dropout mask at each call, and says once what that costs', () => {
    const drop = capture((x) => tf.dropout(x, 0.5));
    const masks = [1, 2, 3, 4].map(() =>
      drop(tf.ones([64]))
        .dataSync()
        .join(),
    );
    expect(new Set(masks).size).toBe(4);
    expect(console.warn).toHaveBeenCalledOnceWith(jasmine.stringMatching(/random.*as a tensor/));
    drop.dispose();
  });

  it('is replayed if only its first call is random', () => {
    let weight;
    const fn = jasmine
      .createSpy()
      .and.callFake((x) => tf.mul(x, (weight ??= tf.variable(tf.randomNormal([])))));
    const scale = capture(fn);
    for (const x of [1, 2, 4, 8]) {
      expect(scale(tf.scalar(x)).arraySync()).toBe(x * weight.arraySync());
    }
    expect([fn.calls.count(), console.warn.calls.count()]).toEqual([2, 0]);
    weight.dispose();
    scale.dispose();
  });

  for (const [name, retune] of Object.entries({
    sgd: (optimizer) => optimizer.setLearningRate(0.01),
    adam: (optimizer) => (optimizer.learningRate = 0.01),
  })) {
    it(`follows the learning rate of ${name}, and counts its steps`, () => {
      const train = (wrap) => {
        const weight = tf.variable(tf.scalar(1));
        const optimizer = tf.train[name](0.1);
        const step = wrap(() => optimizer.minimize(() => tf.square(weight), false, [weight]));
        for (let i = 0; i < 6; i++) {
          if (i === 3) retune(optimizer);
          step();
        }
        const outcome = [weight.arraySync().toFixed(5), optimizer.iterations];
        for (const owner of [weight, optimizer, step]) owner.dispose?.();
        return outcome;
      };
      expect(train(capture)).toEqual(train((fn) => fn));
    });
  }

  it('follows a tensor that is replaced, and keeps one that is only disposed', () => {
    let offset = tf.scalar(1);
    const shift = capture((x) => tf.add(x, offset));
    const seen = [shift(tf.scalar(0)).arraySync()];
    offset.dispose();
    offset = tf.scalar(2);
    seen.push(shift(tf.scalar(0)).arraySync());
    offset.dispose();
    seen.push(shift(tf.scalar(10)).arraySync());
    expect(seen).toEqual([1, 2, 12]);
    shift.dispose();
  });

  it('reports what fails when it is recorded anew', () => {
    let offset = tf.scalar(1);
    const shift = capture((x) => tf.add(x, offset));
    shift(tf.ones([2]));
    offset.dispose();
    offset = tf.ones([3]);
    expect(() => shift(tf.ones([2]))).toThrowError(/broadcast/);
    shift.dispose();
  });

  it('takes indices as its argument', () => {
    const table = tf.tensor1d([10, 20, 30]);
    const lookUp = (at) => {
      const [places, ones] = [tf.reshape(at, [2, 1]), tf.ones([2])];
      return [
        tf.gather(table, at),
        tf.gatherND(table, places),
        tf.scatterND(places, ones, [3]),
        tf.tensorScatterUpdate(table, places, ones),
        tf.sparseToDense(at, ones, [3]),
        tf.bincount(at, [], 3),
      ];
    };
    const captured = capture(lookUp);
    for (const indices of [
      [0, 1],
      [2, 0],
    ]) {
      const resultsOf = (fn) => fn(tf.tensor1d(indices, 'int32')).map((x) => x.arraySync());
      expect(resultsOf(captured)).toEqual(resultsOf(lookUp));
    }
    captured.dispose();
  });
});
