// tfjs-core's own suite, from its npm package, on one of Texel's backends.
import {runSpecs} from './harness/jasmine.js';
import {DEVICES, deviceFor} from './harness/devices.js';

import * as tf from '@tensorflow/tfjs-core';
import '@tensorflow/tfjs-backend-cpu';
import '@tensorflow/tfjs-core/dist/public/chained_ops/register_all_chained_ops';
import '@tensorflow/tfjs-core/dist/register_all_gradients';
import {setTestEnvs} from '@tensorflow/tfjs-core/dist/jasmine_util';
import '../../dist/index.js';

/** The suite's tensors are too small to be worth sharing, so threads are made to share them anyway. */
async function runOnThreads(flags, runAll, report) {
  tf.env().setFlags(flags);
  await tf.setBackend('texel-cpu');
  const backend = tf.backend();
  backend.shareAllWork();
  // A worker starts only while the page yields.
  for (let tries = 0; tries < 1000 && backend.piecesOfWorkers() === 0; tries++) {
    tf.tidy(() => tf.exp(tf.ones([1 << 16])).dataSync());
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
  const before = backend.piecesOfWorkers();
  const counts = await runAll();
  const pieces = backend.piecesOfWorkers() - before;
  report(`${pieces > 0 ? 'Workers' : 'FAIL workers'} did ${pieces} pieces of the specs' work`);
  return {...counts, failed: counts.failed + Number(pieces === 0)};
}

export async function run({backend, flags, only, sharesAll, devices = ['desktop']}, report) {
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
  const runAll = () =>
    runSpecs((spec) => new RegExp(only).test(spec) && applies(spec), report, chooseDevice);
  return sharesAll ? runOnThreads(flags, runAll, report) : runAll();
}
