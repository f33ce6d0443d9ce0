// The device, flags and thresholds that a seed stands for.
import * as tf from '@tensorflow/tfjs-core';
import {DEVICES} from '../harness/devices.js';

/** The engine lists them when it is given a name that it does not know. */
export function optimizationNames() {
  tf.env().set('TEXEL_DISABLE', 'unknown');
  try {
    tf.backend().flush();
  } catch ({message}) {
    return /takes (.*), or all/.exec(message)[1].split(', ');
  } finally {
    tf.env().set('TEXEL_DISABLE', '');
  }
  throw new Error('TEXEL_DISABLE took an unknown name');
}

/** None for half of the seeds. The others take each in turn, and then all. */
function disabledFor(seed, optimizations) {
  const turns = [...optimizations, 'all'];
  return seed % 2 === 0 ? '' : turns[Math.floor(seed / 2) % turns.length];
}

export function settingsFor(seed, {pick, oneIn}, optimizations) {
  // Only the software's costs make the schedules of large work pay for small tensors.
  const device = oneIn(3) ? DEVICES.software : pick(Object.values(DEVICES));
  return {
    flags: {
      ...device,
      ...(oneIn(3) && {TEXEL_MAX_TEXTURE_SIZE: 128}),
      TEXEL_BUSY_FRAGMENTS: pick([0, 4, 16]),
      TEXEL_DISABLE: disabledFor(seed, optimizations),
      TEXEL_HALF: oneIn(4),
      TEXEL_HOST_START: !oneIn(3),
      TEXEL_HOST_THRESHOLD: pick([0, 1, 20, 200]),
      TEXEL_BACKUP_MS: pick([0, 0, 5]),
      TEXEL_PREFER_GPU: seed % 3 !== 2,
    },
    thresholds: {
      longestOnHeap: pick([8, 100]),
      elementsOnHeap: pick([2000, 2 ** 24]),
      fewestHalves: 16,
      memoryWeight: pick([1, 2 ** 20, 2 ** 20]),
      hostWeight: pick([1, 300, 100_000]),
      deferredNodes: pick([30, 8192, 8192]),
      waitingJobs: pick([2, 32]),
      pinnedBytes: pick([1, 2 ** 23, 2 ** 23]),
      sliceMicroseconds: seed % 4 === 3 ? 10_000 : 0,
    },
  };
}
