// tfjs-core's own suite, from its npm package, on one of Texel's backends.
import {runSpecs} from './harness/jasmine.js';
import {DEVICES, deviceFor} from './harness/devices.js';

import * as tf from '@tensorflow/tfjs-core';
import '@tensorflow/tfjs-backend-cpu';
import '@tensorflow/tfjs-core/dist/public/chained_ops/register_all_chained_ops';
import '@tensorflow/tfjs-core/dist/register_all_gradients';
import {setTestEnvs} from '@tensorflow/tfjs-core/dist/jasmine_util';
import '../../dist/index.js';

export async function run({backend, flags, only, devices = ['desktop']}, report) {
  // The Draw specs take the environment's name both as a canvas context type and as a backend.
  const name = backend === 'texel' ? 'webgl2' : '2d';
  const engine = tf.engine();
  const setBackend = engine.setBackend.bind(engine);
  engine.setBackend = async (asked) => {
    const started = await setBackend(asked === name ? backend : asked);
    if (!started && [name, backend].includes(asked)) throw new Error(`${backend} did not start`);
    return started;
  };
  setTestEnvs([{name, backendName: backend, flags, isDataSync: true}]);
  await import('@tensorflow/tfjs-core/dist/tests');

  // As in TensorFlow, a gather out of range throws on the CPU and gives zero on a GPU.
  const applies = (spec) =>
    backend !== 'texel' || !/^gather .* throws when index is out of bound/.test(spec);
  const TEXEL_VERIFY = backend === 'texel';
  const chooseDevice = (spec) => {
    const device = deviceFor(spec, devices);
    tf.env().setFlags({...tf.env().getFlags(), ...DEVICES[device], TEXEL_VERIFY, ...flags});
    return ` (${device})`;
  };
  return runSpecs((spec) => new RegExp(only).test(spec) && applies(spec), report, chooseDevice);
}
