import * as tf from '@tensorflow/tfjs-core';
import {explain, useTuning} from '../../../dist/index.js';
import {describeOnBoth, describeOnGpu} from '../harness/backends.js';

const FULL = /^\w+: the WebAssembly heap is out of memory$/;

/** Stops the heap's growth, and fills it. Gives the functions that each free a piece, small ones last. */
function fillHeap() {
  const {session} = tf.findBackend('texel-cpu');
  spyOn(WebAssembly.Memory.prototype, 'grow').and.throwError('no more memory');
  const pieces = [];
  const fill = (length, most) => {
    const zeros = new Float32Array(length);
    for (let i = 0; i < most; i++) {
      const handle = session.adopt(zeros, 2, 1);
      if (typeof handle !== 'number') return;
      pieces.push(() => session.release(handle));
    }
  };
  // The table of handles must not be what runs out first.
  fill(0, 4096);
  for (const free of pieces.splice(0)) free();
  fill(1 << 14, 256);
  for (let length = 1 << 24; length >= 1; length /= 4) fill(length, Infinity);
  return pieces;
}

function held() {
  const backend = tf.backend();
  const isHeld = (_, handle) => typeof backend.session.isLost(handle) === 'boolean';
  const handles = Array.from({length: 16384}).filter(isHeld).length;
  return {handles, dataIds: backend.numDataIds()};
}

/** Runs `work` with ever more room, until it gives `expected`. Before that it must fail cleanly. */
function expectCleanFailures(work, expected) {
  const before = held();
  const pieces = fillHeap();
  const errors = [];
  let result;
  try {
    while (result === undefined && pieces.length > 0) {
      try {
        result = tf.tidy(work);
      } catch (error) {
        errors.push(error.message ?? String(error));
        pieces.pop()();
      }
    }
  } finally {
    for (const free of pieces) free();
    WebAssembly.Memory.prototype.grow.and.callThrough();
  }
  expect(errors.length).toBeGreaterThan(0);
  expect([...new Set(errors)].filter((message) => !FULL.test(message))).toEqual([]);
  expect(result).toEqual(expected);
  expect(held()).toEqual(before);
}

describeOnBoth('a full heap', () => {
  it('fails an op on strings', () => {
    const word = 'a'.repeat(100000);
    expectCleanFailures(() => {
      const replaced = tf.string.staticRegexReplace([`${word} b`], 'b', word);
      return tf.unstack(tf.string.stringSplit(replaced, ' ').values).map((x) => x.arraySync());
    }, [word, word]);
  });

  it('fails a concat of 3,000 inputs', () => {
    const inputs = () => new Array(3000).fill(tf.tensor1d([1]));
    expectCleanFailures(() => tf.sum(tf.concat(inputs())).arraySync(), 3000);
  });

  it('fails an op with many outputs, and keeps none of them', () => {
    expectCleanFailures(() => tf.unstack(tf.zeros([5000, 0])).length, 5000);
  });

  it('fails the start of a backend', () => {
    const Backend = tf.findBackend('texel-cpu').constructor;
    expectCleanFailures(() => {
      const backends = [];
      try {
        while (backends.length < 100) backends.push(new Backend());
        return backends.length;
      } finally {
        for (const backend of backends) backend.dispose();
      }
    }, 100);
  });
});

describeOnGpu('a full heap under the GPU', () => {
  it('fails the start of a backend on a new context', () => {
    const Backend = tf.backend().constructor;
    const gl = new OffscreenCanvas(1, 1).getContext('webgl2');
    tf.env().set('TEXEL_HOST_START', true);
    tf.env().set('TEXEL_HOST_THRESHOLD', 512);
    expectCleanFailures(() => new Backend(gl).dispose() ?? true, true);
  });

  it('fails a change of flags', () => {
    const {context} = tf.backend();
    expectCleanFailures(() => {
      tf.env().set('TEXEL_DISABLE', 'strips+'.repeat(20000));
      return context.enter() ?? true;
    }, true);
  });

  it('fails useTuning', async () => {
    const {renderer} = await explain(() => {});
    const choices = Array.from({length: 2000}, (_, i) => ({work: `${i}`, schedule: 'none'}));
    expectCleanFailures(() => useTuning({version: 1, renderer, choices}), true);
  });

  it('fails the description of a pass', () => {
    const {context} = tf.backend();
    const x = tf.ones([8, 8]);
    const work = () => tf.sum(tf.matMul(x, x)).arraySync();
    let primitives;
    context.observe((json) => void (json && (primitives ??= JSON.parse(json).primitives)));
    try {
      tf.tidy(work);
      primitives = undefined;
      expectCleanFailures(work, 512);
    } finally {
      context.observe(undefined);
    }
    expect(primitives).toContain('MatMul');
  });

  it("fails the device's report, but not tf.memory", () => {
    const {gpu} = tf.backend().context;
    const {numPrograms} = tf.memory();
    expectCleanFailures(() => {
      expect(tf.memory().numPrograms).toBe(numPrograms);
      const report = gpu.describe();
      if (typeof report !== 'string') throw new Error(`Texel: ${report.message}`);
      return JSON.parse(report).programs;
    }, numPrograms);
  });
});

describeOnBoth('an op with too many outputs', () => {
  it('is refused before it takes any memory', () => {
    const x = tf.zeros([1e8, 0]);
    const heap = tf.memory().numBytesInWasmHeap;
    const refusal = /the result would be 100000000 tensors; the limit is 1048576/;
    expect(() => tf.unstack(x)).toThrowError(refusal);
    expect(() => tf.split(x, 1e8)).toThrowError(refusal);
    expect(tf.memory().numBytesInWasmHeap).toBe(heap);
  });
});
