// The JSON that `tune` gives and `useTuning` takes. Apps store it, so each version has to stay readable.
import {backend as currentBackend} from '@tensorflow/tfjs-core';

import {checked} from './bindings.js';
import {rendererOf} from './canvas.js';
import type {Context} from './context.js';
import {GpuBackend} from './gpu_backend.js';

export const TUNING_VERSION = 1;
const MOST_CHOICES = 10000;
const MOST_CHARACTERS = 2 ** 22;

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

function parse(text: string): unknown {
  if (text.length > MOST_CHARACTERS) {
    throw new Error(`useTuning: the text has more than ${MOST_CHARACTERS} characters`);
  }
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`useTuning: the text is not JSON (${(error as Error).message})`);
  }
}

function checkedChoices(choices: unknown): TunedChoice[] {
  if (!Array.isArray(choices) || choices.length > MOST_CHOICES) {
    throw new Error(`useTuning: "choices" must be an array of at most ${MOST_CHOICES}`);
  }
  const isName = (value: unknown): boolean =>
    typeof value === 'string' && /^[ -~]{1,200}$/.test(value);
  const bad = choices.findIndex((choice) => !isName(choice?.work) || !isName(choice.schedule));
  if (bad >= 0) throw new Error(`useTuning: choice ${bad} lacks a valid "work" or "schedule"`);
  return choices;
}

/**
 * Applies what `tune` gave on an earlier visit, as an object or as its JSON text, and says whether
 * it did. A tuning from another device or version is ignored with a warning.
 */
export function useTuning(json: Tuning | string): boolean {
  const tuning = (typeof json === 'string' ? parse(json) : json) as Partial<Tuning> | null;
  if (typeof tuning?.version !== 'number' || typeof tuning.renderer !== 'string') {
    throw new Error('useTuning: expected what tune() gave, with its "version" and "renderer"');
  }
  const ignore = (reason: string): false => {
    console.warn(`useTuning: ignored, because ${reason}`);
    return false;
  };
  if (tuning.version !== TUNING_VERSION) {
    return ignore(`it has version ${tuning.version}, and this release reads ${TUNING_VERSION}`);
  }
  const choices = checkedChoices(tuning.choices);
  const backend = currentBackend();
  if (!(backend instanceof GpuBackend)) return ignore('the backend is not Texel on a GPU');
  const {context} = backend;
  backend.prepare();
  const renderer = rendererOf(context.gl);
  if (tuning.renderer !== renderer) {
    return ignore(`it was measured on ${tuning.renderer.slice(0, 200)}, not on ${renderer}`);
  }
  const added = choices.map(({work, schedule}) => [work, schedule] as const);
  setPicks(context, new Map([...picksOf(context), ...added]));
  return true;
}
