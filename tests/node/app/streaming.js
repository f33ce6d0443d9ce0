import * as tf from '@tensorflow/tfjs-core';
import {setWasmUrl} from 'tfjs-backend-texel/streaming';

async function run() {
  if (globalThis.location.hash) setWasmUrl(globalThis.location.hash.slice(1));
  await tf.ready();
  const [sum] = await tf.sum(tf.matMul(tf.ones([64, 64]), tf.ones([64, 64]))).data();
  return {name: tf.getBackend(), sum, hasStocksShim: 'compileAndRun' in tf.backend()};
}

globalThis.result = run().catch(String);
