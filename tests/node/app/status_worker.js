import * as tf from '@tensorflow/tfjs-core';
import {onStatus, status, warmUp} from 'tfjs-backend-texel';

async function run() {
  tf.env().set('TEXEL_PREFER_GPU', true);
  const heard = [];
  onStatus(({place}) => heard.push(place));
  const before = status();
  const x = tf.randomNormal([256, 256]);
  await warmUp(() => tf.matMul(x, x));
  await tf.matMul(x, x).data();
  return {before, after: status(), heard};
}

run().then(postMessage, (error) => postMessage(String(error)));
