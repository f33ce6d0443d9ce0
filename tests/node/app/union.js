// An app that knows nothing of Texel: it trains a step, and predicts.
import * as tf from '@tensorflow/tfjs';

async function run() {
  const model = tf.sequential({
    layers: [tf.layers.dense({inputShape: [32], units: 8, kernelInitializer: 'zeros'})],
  });
  // One step of this size takes each output from 0 to 32.
  model.compile({optimizer: tf.train.sgd(4 / 33), loss: 'meanSquaredError'});
  await model.fit(tf.ones([64, 32]), tf.fill([64, 8], 32), {batchSize: 64});
  const [sum] = await model
    .predict(tf.ones([64, 32]))
    .round()
    .sum()
    .data();
  return {name: tf.getBackend(), isTexel: 'numPrograms' in tf.memory(), sum};
}

globalThis.result = run();
