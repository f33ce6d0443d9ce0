// The benchmark's pretrained models with the plans of phones, against the host loops.
import {runSpecs} from './harness/jasmine.js';

import * as tf from '@tensorflow/tfjs-core';
import {distance} from '../../web/bench/measure.js';
import {models} from '../../web/bench/models.js';
import {prepare} from '../../web/bench/prepare.js';
import {setBaseFlags, useBackend} from './harness/backends.js';
import {DEVICES} from './harness/devices.js';

const PHONES = ['apple', 'adreno', 'mali'];

async function outputsOf(name, backend, flags) {
  await useBackend(backend, flags);
  tf.engine().startScope();
  const work = await prepare(name, (small) => small);
  const values = await Promise.all([await work(true)].flat().map((output) => output.data()));
  tf.engine().endScope();
  tf.disposeVariables();
  return values.filter((_, i) => models[name].compare?.includes(i) ?? true);
}

export function run({flags, only}, report) {
  setBaseFlags(flags);
  Object.keys(models).forEach((name, index) => {
    const device = PHONES[index % PHONES.length];
    it(`${name} gives the host's results as ${device}`, async () => {
      const expected = await outputsOf(name, 'texel-cpu');
      const actual = await outputsOf(name, 'texel', {...DEVICES[device], ...flags});
      const error = Math.max(...expected.map((values, i) => distance(actual[i], values)));
      expect(error).toBeLessThan(2e-4);
    });
  });
  return runSpecs((spec) => new RegExp(only).test(spec), report);
}
