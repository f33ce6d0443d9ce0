// Turns a workload into a function that does it once and gives the tensors to read.
import {loadGraphModel} from '@tensorflow/tfjs-converter';
import * as tf from '@tensorflow/tfjs-core';
import '@tensorflow/tfjs-core/dist/public/chained_ops/register_all_chained_ops';
import {loadLayersModel, sequential} from '@tensorflow/tfjs-layers';

import {random, seededValues} from './inputs.js';
import type {Size} from './inputs.js';
import {models} from './models.js';
import type {Model} from './models.js';
import {ops} from './ops.js';
import {pictures, preparePicture} from './pictures.js';
import type {Step} from './step.js';
import {training} from './training.js';
import type {Network} from './training.js';
import {transformers} from './transformers.js';

type Outputs = tf.Tensor | tf.Tensor[];

/** `inFull` asks for every value that the workload computes, to check it. */
export type Work = (inFull: boolean) => Outputs | Promise<Outputs>;

export type Wrap = (infer: (input: tf.Tensor) => Outputs) => (input: tf.Tensor) => Outputs;

async function loadInference(
  {file, format}: Model,
  wrap: Wrap,
): Promise<(input: tf.Tensor) => Outputs | Promise<Outputs>> {
  const url = `/node_modules/${file}`;
  if (format === 'layers') {
    const model = await loadLayersModel(url);
    return wrap((input) => model.predict(input));
  }
  const model = await loadGraphModel(url);
  return format === 'async'
    ? (input) => model.executeAsync(input)
    : wrap((input) => model.execute(input));
}

async function prepareModel(model: Model, wrap: Wrap): Promise<Work> {
  const {shape, range, dtype = 'float32'} = model;
  const infer = await loadInference(model, wrap);
  const frames = [1, 2, 3].map((seed) => seededValues(shape, range, dtype, seed));
  let frame = 0;
  return async () => {
    const input = tf.tensor(frames[frame++ % frames.length], shape, dtype);
    const outputs = await infer(input);
    input.dispose();
    return outputs;
  };
}

/** A small result that depends on every element, so that reading is cheap and no work is dead. */
const digest = (x: tf.Tensor): tf.Tensor =>
  tf.mean(tf.square(x), [...Array(Math.max(x.rank - 1, 1)).keys()]);

function prepareOp(step: Step): Work {
  let count = 0;
  return (inFull) =>
    tf.tidy(() => {
      const scale = 1 + ++count / 1024;
      const result = step((x) => tf.mul(x, scale));
      return inFull ? result : digest(result);
    });
}

/** One update, which reads the loss and a value of each new weight. In full: the first gradients. */
function prepareTraining({layers, batch}: Network): Work {
  const model = sequential({layers});
  const optimizer = tf.train.adam(1e-3);
  const variables = model.trainableWeights.map((weight) => weight.read() as tf.Variable);
  const first = variables.map(({shape}) => random(shape, -0.2, 0.2));
  const rewind = () => variables.forEach((variable, i) => variable.assign(first[i]));
  const classes = model.outputShape[1] as number;
  const x = random([batch, ...(model.inputs[0].shape.slice(1) as number[])]);
  const y = tf.oneHot(random([batch], 0, classes, 'int32'), classes);
  const loss = (): tf.Scalar =>
    tf.losses.softmaxCrossEntropy(y, model.apply(x, {training: true}) as tf.Tensor);
  rewind();
  return (inFull) =>
    tf.tidy(() => {
      if (inFull) rewind();
      const {value, grads} = tf.variableGrads(loss, variables);
      if (inFull) return variables.map(({name}) => grads[name]);
      optimizer.applyGradients(grads as Record<string, tf.Variable>);
      return [
        value,
        tf.concat(variables.map((variable) => tf.slice(tf.reshape(variable, [-1]), 0, 1))),
      ];
    });
}

export async function prepare(
  name: string,
  size: Size,
  wrap: Wrap = (infer) => infer,
): Promise<Work> {
  if (name in models) return prepareModel(models[name], wrap);
  if (name in pictures) return preparePicture(name, wrap);
  if (name in training) return prepareTraining(training[name](size));
  return prepareOp({...ops, ...transformers}[name](size));
}
