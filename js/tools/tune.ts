import {backend as currentBackend, getBackend} from '@tensorflow/tfjs-core';

import {expectArgument, expectFunction, expectOptions} from '../arguments.js';
import {checked} from '../module/bindings.js';
import {rendererOf} from '../gl/canvas.js';
import type {Pass} from './explain.js';
import {GpuBackend} from '../backend/gpu_backend.js';
import {wasm} from '../module/module.js';
import {runAndFlush} from './run_and_flush.js';
import {picksOf, setPicks} from './tuning.js';
import type {Picks, TunedChoice, Tuning} from './tuning.js';
import type {Progress} from './warm_up.js';

export interface TuneOptions {
  /** No measurement starts after this many milliseconds. 10,000 unless given. */
  budgetMs?: number;
  /** Gets the number of runs of `fn` that are done, and the number of all. */
  onProgress?: Progress;
}

/** The schedules that are tried for each work, besides the planner's own. */
const RIVALS = 3;
/** Work that takes less of the whole time than this is not worth more programs. */
const LEAST_SHARE = 0.01;
/** A rival has to win by more than the noise of a measurement. */
const MARGIN = 0.95;
/** Browsers round their clocks to as much as a millisecond. */
const SHORTEST_MS = 4;
/** Beside this, the wait for the GPU does not matter. */
const LONG_MS = 16;
const MOST_REPEATS = 256;

interface Measured {
  ms: number;
  schedules: string[];
}

/** By work; the passes that have no choice are all under ''. */
type Times = Map<string, Measured>;

const totalOf = (times: Times): number => [...times.values()].reduce((sum, {ms}) => sum + ms, 0);

/** Each `yield` has the pass drawn once more. It takes the better of two tries, since a page can stall. */
function* timeDraws(count: number, drain: () => void): Generator<void, number> {
  let least = Infinity;
  for (let tries = 0; tries < 2; tries++) {
    const start = performance.now();
    for (let i = 0; i < count; i++) yield;
    drain();
    least = Math.min(least, performance.now() - start);
  }
  return least;
}

/**
 * Times a pass that has just been drawn. Waiting for the GPU costs more than a short pass, so the
 * time of one is the difference between one draw and many.
 */
function* timeRepeats(drain: () => void): Generator<void, number> {
  drain();
  const single = yield* timeDraws(1, drain);
  if (single >= LONG_MS) return single;
  for (let count = 4; ; count *= 4) {
    const added = (yield* timeDraws(count, drain)) - single;
    if (added >= SHORTEST_MS || count >= MOST_REPEATS) return Math.max(added, 0) / (count - 1);
  }
}

/** Runs `fn` once, and times the passes of the works that `wants` holds for; none if time ran out. */
async function measure(
  backend: GpuBackend,
  fn: () => unknown,
  deadline: number,
  wants: (work: string) => boolean = () => true,
): Promise<Times | undefined> {
  const {context} = backend;
  const times: Times = new Map();
  let isLate = performance.now() > deadline;
  let timing: {pass: Pass; steps: Generator<void, number>} | undefined;
  const observer = (json?: string): boolean => {
    if (json !== undefined) {
      const pass = JSON.parse(json) as Pass;
      isLate ||= performance.now() > deadline;
      const drain = (): void => checked(context.gpu.drain());
      timing = !isLate && wants(pass.work) ? {pass, steps: timeRepeats(drain)} : undefined;
      return false;
    }
    if (!timing) return false;
    const {done, value} = timing.steps.next();
    if (!done) return true;
    const {work, schedules} = timing.pass;
    times.set(work, {
      ms: (times.get(work)?.ms ?? 0) + value,
      schedules: schedules.map(({name}) => name),
    });
    return false;
  };
  if (isLate) return undefined;
  backend.flush();
  context.observe(observer);
  try {
    await runAndFlush(backend, fn);
  } finally {
    context.observe(undefined);
  }
  return isLate ? undefined : times;
}

/** Measures under the picks that `use` is given. Each run tries one rival of every costly work. */
async function search(
  run: (picks: Picks, wants?: (work: string) => boolean) => Promise<Times | undefined>,
): Promise<Array<Required<TunedChoice>>> {
  const planned = await run(new Map());
  if (!planned) return [];
  const costly = [...planned].filter(
    ([work, {ms}]) => work && ms >= LEAST_SHARE * totalOf(planned),
  );
  const choices = costly.map(
    ([
      work,
      {
        ms,
        schedules: [schedule],
      },
    ]) => ({work, schedule, ms, planned: schedule, plannedMs: ms}),
  );
  for (let rank = 1; rank <= RIVALS; rank++) {
    const rivals = new Map<string, string>();
    for (const [work, {schedules}] of costly) {
      const rival = schedules.at(rank);
      if (rival) rivals.set(work, rival);
    }
    const times = await run(rivals, (work) => rivals.has(work));
    for (const choice of choices) {
      const measured = times?.get(choice.work);
      if (measured && measured.ms < MARGIN * choice.ms) {
        Object.assign(choice, {schedule: measured.schedules[0], ms: measured.ms});
      }
    }
  }
  // A schedule decides how its result is stored, and so bears on its readers too.
  const together = await run(new Map(choices.map(({work, schedule}) => [work, schedule])));
  if (!together || totalOf(together) <= totalOf(planned)) return choices;
  return choices.map((choice) => ({...choice, schedule: choice.planned, ms: choice.plannedMs}));
}

/**
 * Times the best few schedules of the costly passes of `fn` on this device, and keeps the winners.
 * `fn` runs up to five times; its tensors are disposed, and variables keep their values.
 */
export async function tune(fn: () => unknown, options: TuneOptions = {}): Promise<Tuning> {
  expectFunction('tune', fn);
  expectOptions('tune', options, {budgetMs: 'number', onProgress: 'function'});
  const budgetMs = options.budgetMs ?? 10000;
  const {onProgress} = options;
  expectArgument(budgetMs >= 0, 'tune', 'budgetMs to be at least 0', budgetMs);
  const backend = currentBackend();
  if (!(backend instanceof GpuBackend)) {
    throw new Error(`tune: the backend is '${getBackend()}', which is not Texel on a GPU`);
  }
  const {context} = backend;
  backend.prepare();
  const deadline = performance.now() + budgetMs;
  const earlier = picksOf(context);
  let runs = 0;
  let choices: TunedChoice[] = [];
  onProgress?.(runs, RIVALS + 2);
  try {
    choices = await search(async (picks, wants) => {
      await new Promise((resolve) => setTimeout(resolve));
      setPicks(context, picks);
      const times = await measure(backend, fn, deadline, wants);
      onProgress?.(++runs, RIVALS + 2);
      return times;
    });
  } finally {
    const winners = choices.map(({work, schedule}) => [work, schedule] as const);
    setPicks(context, new Map([...earlier, ...winners]));
  }
  if (runs < RIVALS + 2) onProgress?.(RIVALS + 2, RIVALS + 2);
  return {version: wasm().tuningVersion, renderer: rendererOf(context.gl), choices};
}
