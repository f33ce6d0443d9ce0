// A page with two copies of tfjs-core, which share one engine. Texel imports only one of them.
/* global tf, other */
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {TEXEL, runPage, tfjs} from './pages.js';

const CORE = tfjs('core');
/** It registers the gradients, which core's script leaves out. */
const LAYERS = tfjs('layers');
const SET_ASIDE = {content: 'other = tf; tf = undefined'};

for (const [order, scripts] of Object.entries({
  first: [CORE, LAYERS, SET_ASIDE, CORE, TEXEL],
  last: [
    CORE,
    LAYERS,
    TEXEL,
    {content: 'own = tf; tf = undefined'},
    CORE,
    SET_ASIDE,
    {content: 'tf = own'},
  ],
})) {
  test(`warmUp and tune do not train when the other copy came ${order}`, async () => {
    const {result} = await runPage(scripts, async () => {
      const weight = other.variable(other.tensor1d([1, 2]));
      const optimizer = other.train.sgd(0.25);
      const step = () => optimizer.minimize(() => other.sum(other.square(weight)), true);
      const values = [];
      for (const run of [tf.texel.warmUp, tf.texel.tune, step]) {
        await run(step);
        values.push(weight.arraySync());
      }
      return [other.Optimizer === tf.Optimizer, values.join(' ')];
    });
    assert.deepEqual(result, [false, '1,2 1,2 0.5,1']);
  });

  test(`capture follows the optimiser and the tensors of a copy that came ${order}`, async () => {
    const {result, warnings} = await runPage(scripts, () => {
      const train = (wrap) => {
        const weight = other.variable(other.tensor1d([1, 2]));
        const optimizer = other.train.adagrad(0.25);
        const step = wrap((x) => optimizer.minimize(() => other.dot(weight, x), false, [weight]));
        for (let i = 1; i <= 4; i++) {
          if (i === 4) optimizer.learningRate = 8;
          step(other.tensor1d([i, -i]));
        }
        return [optimizer.iterations, ...weight.arraySync().map((value) => value.toFixed(4))];
      };
      let calls = 0;
      const scale = other.variable(other.scalar(1));
      const scaled = tf.texel.capture(({x}, by) => (calls++, [other.mul(x, by)]));
      const products = [2, 3].map((value) => {
        scale.assign(other.scalar(value));
        return scaled({x: other.scalar(value)}, scale)[0].arraySync();
      });
      return {captured: train(tf.texel.capture), plain: train((fn) => fn), products, calls};
    });
    assert.deepEqual(result.captured, result.plain);
    assert.deepEqual([result.products, result.calls], [[4, 9], 1]);
    assert.equal(warnings.filter((text) => /another copy of tfjs-core/.test(text)).length, 1);
  });
}
