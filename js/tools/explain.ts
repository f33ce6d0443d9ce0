import {backend as currentBackend, getBackend} from '@tensorflow/tfjs-core';

import {expectFunction} from '../arguments.js';
import {rendererOf} from '../gl/canvas.js';
import {watchDetours} from './detours.js';
import type {Cut, HostKernel} from './detours.js';
import {GpuBackend} from '../backend/gpu_backend.js';
import {runAndFlush} from './run_and_flush.js';
import {hasTimers, startTimer} from '../gl/timing.js';

/** In the order of `Place` in src/engine/scheduler.h. */
const PLACES = ['host', 'gpu', 'gpu', 'host-for-now'] as const;

export interface PassTexture {
  /** Rows, and elements in a row, as stored. */
  shape: [number, number];
  format: 'float32' | 'float16' | 'int32' | 'int8' | 'unorm8' | 'grid8' | 'grid16';
  bytes: number;
}

/** One way to compute a matmul, a convolution or the like. */
export interface Schedule {
  /** The algorithm, the tile, and the parts into which the sum is split: "direct 8x4 parts 2". */
  name: string;
  /** Of all the passes that it takes, without what is fused to them. */
  estimatedMs: number;
}

export interface Pass {
  /** The tfjs kernels that were fused into the pass; none for a copy between layouts. */
  kernels: string[];
  primitives: string[];
  inputs: PassTexture[];
  output: PassTexture;
  /** How many tensors like `output` the pass writes. */
  outputs: number;
  /** The rows and columns that one fragment computes. */
  tile: [number, number];
  draws: number;
  /** The primitive and its sizes, if it has several schedules; else empty. */
  work: string;
  /** The one that was chosen, and then the others from the best. */
  schedules: Schedule[];
  /** What the planner expects of one fragment. */
  fragment: {fetches: number; instructions: number; registers: number};
  /** What the planner expects of this pass, on a typical device of its profile. */
  estimatedMs: number;
  /** Of all inputs and outputs. */
  bytes: number;
  /** By the GPU's own timer where `Explanation.timer` says so, and else by waiting for the pass. */
  ms: number;
  shader: string;
}

export interface Explanation {
  renderer: string;
  timer: 'gpu' | 'wall';
  /**
   * Where this call of `fn` would have run outside `explain`, which itself always draws: on the
   * host for good, on the GPU, or on the host while the GPU's programs are built.
   */
  place: (typeof PLACES)[number];
  passes: Pass[];
  /** The kernels that ran on the host, in order. */
  hostKernels: HostKernel[];
  cuts: Cut[];
  /** In the Trace Event format: saved as JSON, it opens in Perfetto. */
  trace: {traceEvents: object[]};
}

function traceOf(passes: Pass[]): Explanation['trace'] {
  let microseconds = 0;
  const events = passes.map(({kernels, inputs, output, tile, bytes, ms}) => {
    const ts = microseconds;
    microseconds += ms * 1000;
    const name = kernels.join(' + ') || 'copy';
    return {
      name,
      cat: 'pass',
      ph: 'X',
      ts,
      dur: ms * 1000,
      pid: 1,
      tid: 1,
      args: {inputs, output, tile, bytes},
    };
  });
  return {traceEvents: events};
}

/** Runs `fn`, disposes the tensors that it makes, and describes the passes that it became. */
export async function explain(fn: () => unknown): Promise<Explanation> {
  expectFunction('explain', fn);
  const backend = currentBackend();
  if (!(backend instanceof GpuBackend)) {
    throw new Error(`explain: the backend is '${getBackend()}', which is not Texel on a GPU`);
  }
  const {context} = backend;
  const passes: Pass[] = [];
  const times: Array<Promise<number>> = [];
  let stop: () => Promise<number>;
  let place: number;
  backend.flush();
  context.observe((json, shader) => {
    if (json === undefined) return void times.push(stop());
    const pass = {...JSON.parse(json), shader} as Pass;
    pass.bytes = pass.inputs.reduce(
      (sum, {bytes}) => sum + bytes,
      pass.outputs * pass.output.bytes,
    );
    passes.push(pass);
    stop = startTimer(context);
  });
  const detours = watchDetours(backend, () => passes.length);
  try {
    await runAndFlush(backend, fn);
  } finally {
    detours.stop();
    // If `fn` has thrown, nothing else awaits the timers.
    void Promise.allSettled(times);
    place = context.observe(undefined);
  }
  (await Promise.all(times)).forEach((ms, i) => (passes[i].ms = ms));
  return {
    renderer: rendererOf(context.gl),
    timer: hasTimers(context) ? 'gpu' : 'wall',
    place: PLACES[place],
    passes,
    hostKernels: detours.hostKernels,
    cuts: detours.cuts,
    trace: traceOf(passes),
  };
}
