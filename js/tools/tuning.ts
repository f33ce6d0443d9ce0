// What `tune` gives and `useTuning` takes; src/bindings/tuning.cpp reads its JSON.
import {backend as currentBackend} from '@tensorflow/tfjs-core';

import {checked} from '../module/bindings.js';
import {rendererOf} from '../gl/canvas.js';
import type {Context} from '../gl/context.js';
import {EngineBackend} from '../backend/engine_backend.js';
import {GpuBackend} from '../backend/gpu_backend.js';
import {wasm} from '../module/module.js';

export interface TunedChoice {
  /** A primitive and its sizes, as `explain` names them. */
  work: string;
  /** The fastest schedule, and its time. */
  schedule: string;
  ms?: number;
  /** The schedule that would be taken without tuning, and its time. */
  planned?: string;
  plannedMs?: number;
}

export interface Tuning {
  version: number;
  renderer: string;
  choices: TunedChoice[];
}

/** A schedule for each work. */
export type Picks = ReadonlyMap<string, string>;

const picksInUse = new WeakMap<Context, Picks>();

export const picksOf = (context: Context): Picks => picksInUse.get(context) ?? new Map();

export function setPicks(context: Context, picks: Picks): void {
  checked(context.gpu.setTuning([...picks]));
  picksInUse.set(context, picks);
}

function textOf(tuning: Tuning | string): string {
  if (typeof tuning === 'string') return tuning;
  try {
    return JSON.stringify(tuning) ?? 'null';
  } catch (error) {
    throw new Error(`useTuning: the object cannot be written as JSON (${String(error)})`);
  }
}

function ignore(reason: string): false {
  console.warn(`useTuning: ignored, because ${reason}`);
  return false;
}

/**
 * Applies what `tune` gave on an earlier visit, as an object or as its JSON text, and says whether
 * it did. A tuning from another device or version is ignored with a warning.
 */
export function useTuning(json: Tuning | string): boolean {
  const backend = currentBackend();
  // Another backend may be in use because the module cannot start here.
  if (!(backend instanceof EngineBackend)) return ignore('the backend is not Texel');
  const {version, renderer, picks} = checked(wasm().readTuning(textOf(json)), 'useTuning');
  if (!picks) {
    return ignore(`it has version ${version}, and this release reads ${wasm().tuningVersion}`);
  }
  if (!(backend instanceof GpuBackend)) return ignore('the backend is not Texel on a GPU');
  const {context} = backend;
  backend.prepare();
  const ownRenderer = rendererOf(context.gl);
  if (renderer !== ownRenderer) {
    return ignore(`it was measured on ${renderer.slice(0, 200)}, not on ${ownRenderer}`);
  }
  setPicks(context, new Map([...picksOf(context), ...picks]));
  return true;
}
