// One backend running one workload, in a frame of its own so that no cache is warm.
import {GraphModel} from '@tensorflow/tfjs-converter';
import * as tf from '@tensorflow/tfjs-core';
import {LayersModel} from '@tensorflow/tfjs-layers';

import {emptyDraws, meter} from './meter.js';
import {peers} from './peers.js';
import {pictures} from './pictures.js';
import {prepare} from './prepare.js';
import type {Wrap} from './prepare.js';

export {releaseContexts} from './meter.js';

export interface Entry {
  backend: string;
  workload: string;
  /** Sizes that fill a real GPU. */
  big: boolean;
  /** Read with dataSync. */
  sync: boolean;
  /** For Texel only. */
  flags: Record<string, number | boolean | string>;
}

async function startBackend({backend, flags}: Entry): Promise<Wrap | undefined> {
  let wrap: Wrap | undefined;
  const name = backend.replace(/-(capture|models|tuned)$/, '');
  if (name.startsWith('texel')) {
    const {capture, captureModels} = await import('tfjs-backend-texel');
    if (backend === 'texel-capture') wrap = capture;
    if (backend === 'texel-models') captureModels({GraphModel, LayersModel});
    tf.env().set('TEXEL_PREFER_GPU', true);
    for (const [flag, value] of Object.entries(flags)) tf.env().set(flag, value);
  } else if (name === 'webgl') {
    await import('../stock.js');
    tf.env().set('USE_SETTIMEOUTCUSTOM', backend === 'webgl-tuned');
    tf.env().set('WEBGL_USE_SHAPES_UNIFORMS', backend === 'webgl-tuned');
  } else if (name === 'wasm') {
    const {setWasmPaths, setThreadsCount} = await import('@tensorflow/tfjs-backend-wasm');
    setWasmPaths('/node_modules/@tensorflow/tfjs-backend-wasm/dist/');
    // Its threads need a page to be cross-origin isolated, which few are.
    setThreadsCount(1);
    tf.env().set('WASM_HAS_MULTITHREAD_SUPPORT', false);
  } else if (name === 'webgpu') {
    await import('@tensorflow/tfjs-backend-webgpu');
  } else {
    await import('@tensorflow/tfjs-backend-cpu');
  }
  if (!tf.findBackendFactory(name) || !(await tf.setBackend(name))) {
    throw new Error(`${name} does not start here`);
  }
  return wrap;
}

/** `threadMs` is the part of `ms` up to the start of the reads. */
export interface Run {
  values: Array<ArrayLike<number>>;
  ms: number;
  threadMs: number;
}

export interface Contender {
  run(inFull?: boolean): Promise<Run>;
  /** Texel computes on the CPU while its programs compile. After this, it has to use the GPU. */
  settle(): Promise<void>;
  emptyDraws(): void;
  startMs: number;
  meter: typeof meter;
}

async function enterPeer({backend, workload}: Entry): Promise<Contender> {
  if (!(workload in pictures)) throw new Error('it runs only the group `pictures`');
  const opened = performance.now();
  const step = await peers[backend]();
  const startMs = performance.now() - opened;
  async function run(): Promise<Run> {
    const start = performance.now();
    const values = [await step()];
    return {values, ms: performance.now() - start, threadMs: NaN};
  }
  return {run, settle: async () => void (await run()), emptyDraws, startMs, meter};
}

export function enter(entry: Entry): Promise<Contender> {
  return entry.backend in peers ? enterPeer(entry) : enterTfjs(entry);
}

export async function enterTfjs(entry: Entry) {
  const opened = performance.now();
  const wrap = await startBackend(entry);
  const startMs = performance.now() - opened;
  const work = await prepare(entry.workload, (small, big) => (entry.big ? big : small), wrap);
  async function run(inFull = false): Promise<Run> {
    const start = performance.now();
    const outputs = [await work(inFull)].flat();
    const reads = outputs.map((output) => (entry.sync ? output.dataSync() : output.data()));
    const threadMs = performance.now() - start;
    const values = await Promise.all(reads);
    tf.dispose(outputs);
    return {values, ms: performance.now() - start, threadMs};
  }
  async function settle() {
    if (entry.backend.startsWith('texel')) tf.env().set('TEXEL_HOST_START', false);
    await run();
  }
  /** Times Texel's best few schedules for each costly pass, however long that takes. */
  async function tune() {
    const texel = await import('tfjs-backend-texel');
    return texel.tune(() => work(false), {budgetMs: Infinity});
  }
  return {run, settle, emptyDraws, tune, startMs, meter};
}
