// A model whose plans, uploads and recordings serve many frames, and outlive losses.
import * as tf from '@tensorflow/tfjs-core';
import {capture} from '../../../dist/index.js';
import {small, weights} from './sources.js';

const WIDTH = 8;

/** In a product, the levels of a grid are right only to a few roundings. */
const dense = (x, matrix) => tf.round(tf.matMul(x, matrix));
const forward = (x, wide, narrow) => dense(tf.relu6(dense(x, wide)), narrow);

export class Model {
  constructor(world) {
    this.world = world;
    this.weights = [weights(world, [WIDTH, 64]), weights(world, [64, 4])];
    this.captured = capture((x) => forward(x, ...this.weights.map(({tensor}) => tensor)));
  }

  predict(rows) {
    const {world} = this;
    const inputs = [small(world, [rows, WIDTH]), ...this.weights];
    if (world.choices.oneIn(2)) return world.call('model', inputs, forward);
    return world.call('capturedModel', inputs, forward, {tested: (x) => this.captured(x)});
  }
}
