// A model whose plans, uploads and recordings serve many frames, and outlive losses.
import {GraphModel, loadGraphModelSync} from '@tensorflow/tfjs-converter';
import * as tf from '@tensorflow/tfjs-core';
import {capture, captureModels} from '../../../dist/index.js';
import {graphModelOf} from '../harness/graph_model.js';
import {small, weights} from './sources.js';

const WIDTH = 8;

/** In a product, the levels of a grid are right only to a few roundings. */
const dense = (x, matrix) => tf.round(tf.matMul(x, matrix));
const forward = (x, wide, narrow) => dense(tf.relu6(dense(x, wide)), narrow);

const GRAPH = [
  ['a', 'MatMul', 'x', 'wide'],
  ['b', 'Round', 'a'],
  ['c', 'Relu6', 'b'],
  ['d', 'MatMul', 'c', 'narrow'],
  ['y', 'Round', 'd'],
];

export class Model {
  constructor(world) {
    this.world = world;
    this.weights = [weights(world, [WIDTH, 64]), weights(world, [64, 4])];
    this.captured = capture((x) => forward(x, ...this.weights.map(({tensor}) => tensor)));
    const empty = tf.zeros([0]);
    this.graph = loadGraphModelSync(graphModelOf(GRAPH, {wide: empty, narrow: empty}));
    tf.dispose([empty, this.graph.weights]);
    const [wide, narrow] = this.weights.map(({tensor}) => [tensor]);
    this.graph.executor.weightMap = {wide, narrow};
    this.undo = captureModels({GraphModel});
  }

  dispose() {
    this.captured.dispose();
    this.undo();
  }

  predict(rows) {
    const {world} = this;
    const inputs = [small(world, [rows, WIDTH]), ...this.weights];
    const [label, tested] = world.choices.pick([
      ['model', forward],
      ['capturedModel', (x) => this.captured(x)],
      ['graphModel', (x) => this.graph.predict(x)],
    ]);
    const call = () => world.call(label, inputs, forward, {tested});
    // A model's first call is never replayed.
    if (label === 'graphModel') world.dispose(call());
    return call();
  }
}
