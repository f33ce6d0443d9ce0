// Choosing the backend and the flags that a group of specs runs with.
import * as tf from '@tensorflow/tfjs-core';
import '@tensorflow/tfjs-backend-cpu';
import '@tensorflow/tfjs-core/dist/public/chained_ops/register_all_chained_ops';
import '@tensorflow/tfjs-core/dist/register_all_gradients';
import '../../../dist/index.js';
import {DEVICES} from './devices.js';

/** Hardware's plans, whatever the renderer, on a context that specs may lose as often as they like. */
const DEFAULT_FLAGS = {
  TEXEL_PROFILE: 'desktop',
  TEXEL_HOST_START: false,
  TEXEL_PREFER_GPU: true,
  TEXEL_VERIFY: true,
  TEXEL_BACKUP_MS: 0,
  TEXEL_MAX_CONTEXT_LOSSES: Infinity,
};

let baseFlags = {};

/** Flags from the command line, which hold wherever a spec sets no others. */
export function setBaseFlags(flags) {
  baseFlags = flags;
}

export async function useBackend(name, flags = {}) {
  tf.env().reset();
  const all = {...DEFAULT_FLAGS, ...baseFlags, ...flags};
  for (const [flag, value] of Object.entries(all)) tf.env().set(flag, value);
  if (!(await tf.setBackend(name))) throw new Error(`${name} did not start`);
  setThresholds({});
}

/** Changes sizes of src/ir/options.h until the next call; the others get their defaults. */
export function setThresholds(thresholds) {
  const failure = tf.backend().context?.gpu.setThresholds(thresholds);
  if (failure) throw new Error(failure.message);
}

/** How often each of the GPU backend's optimizations and mechanisms has come into play so far. */
export const tally = () => tf.backend().context.gpu.tally();

/** Specs on one backend. Each runs in a scope of its own, so its tensors need no disposing. */
export function describeOn(title, backend, flags, define) {
  describe(title, () => {
    beforeEach(async () => {
      await useBackend(backend, flags);
      tf.engine().startScope();
    });
    afterEach(() => tf.engine().endScope());
    define();
  });
}

/** Specs on `texel`, with even the smallest work on the GPU. */
export function describeOnGpu(title, define) {
  describeOn(`${title} on texel`, 'texel', {TEXEL_HOST_THRESHOLD: 0}, define);
}

/** The same specs through the shaders and through the host loops. */
export function describeOnBoth(title, define) {
  describeOnGpu(title, define);
  describeOn(`${title} on texel-cpu`, 'texel-cpu', {}, define);
}

/** As `describeOnBoth`, and with the tiles and split sums of each kind of device. */
export function describeOnAllPaths(title, define) {
  for (const [device, flags] of Object.entries(DEVICES)) {
    describeOn(
      `${title} on texel as ${device}`,
      'texel',
      {TEXEL_HOST_THRESHOLD: 0, ...flags},
      define,
    );
  }
  describeOn(`${title} on texel-cpu`, 'texel-cpu', {}, define);
}
