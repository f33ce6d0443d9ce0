// Runs workloads on several backends in interleaved rounds; docs/performance.md has the method.
import {openFrame} from '../frame.js';
import {rendererName} from '../renderer.js';
import type * as Contender from './contender.js';
import type {Entry} from './contender.js';
import {models} from './models.js';
import {operations, ops} from './ops.js';
import {measurePeak} from './peak.js';
import {pictures} from './pictures.js';
import {training} from './training.js';
import {transformers} from './transformers.js';

export interface Options extends Omit<Entry, 'backend' | 'workload'> {
  /** The first is the baseline. */
  backends: string[];
  /** A regular expression for workloads or groups. */
  only: string;
  /** For the rounds of one workload. */
  seconds: number;
  /** Draws take no time, as on a very fast GPU. The values are then garbage. */
  floor?: boolean;
}

export interface Result {
  group: string;
  workload: string;
  backend: string;
  warmMs: number;
  /** The part of a warm step up to the start of its reads. */
  threadMs: number;
  firstMs: number;
  draws: number;
  programs: number;
  peakMiB: number;
  /** The largest relative L2 distance from the baseline's outputs. */
  error: number;
  gflops?: number;
}

export interface Report {
  renderer: string;
  browser: string;
  peakGflops: number;
  options: Options;
  results: Result[];
  /** Backends that could not run a workload, and why. */
  skipped: string[];
}

export interface Watcher {
  /** Cancels the benchmark, whose promise may then never settle. */
  signal?: AbortSignal;
  onStart?(workload: string, done: number, total: number): unknown;
  onResults(results: Result[]): unknown;
}

const GROUPS = {models, pictures, ops, training, transformers};

/** JavaScript's optimizing compiler takes about this many frames to finish. */
const FLOOR_WARM_UP = 150;

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The relative L2 distance. */
export function distance(values: ArrayLike<number>, reference: ArrayLike<number>): number {
  let [error, norm] = [0, 1e-30];
  for (let i = 0; i < reference.length; i++) {
    error += (values[i] - reference[i]) ** 2;
    norm += reference[i] ** 2;
  }
  return Math.sqrt(error / norm);
}

async function open(entry: Entry & Options, signal: AbortSignal) {
  const page = await openFrame<typeof Contender>('/web/bench/contender.html', signal);
  const contender = await page.enter(entry);
  const early = [await contender.run(), await contender.run(), await contender.run()].map(
    ({ms}) => ms,
  );
  await contender.settle();
  if (entry.floor) {
    contender.emptyDraws();
    for (let frame = 0; frame < FLOOR_WARM_UP; frame++) await contender.run();
  }
  const times = {ms: [] as number[], threadMs: [] as number[]};
  return {...contender, backend: entry.backend, early, times, draws: 0};
}

async function measure(
  group: string,
  workload: string,
  options: Options,
  skipped: string[],
  signal: AbortSignal,
): Promise<Result[]> {
  const field = [];
  for (const backend of options.backends) {
    try {
      field.push(await open({...options, backend, workload}, signal));
    } catch (error) {
      if (field.length === 0 || backend.startsWith('texel')) throw error;
      skipped.push(`${workload} on ${backend}: ${String(error).slice(0, 100)}`);
    }
  }
  const deadline = performance.now() + 1000 * options.seconds;
  for (let round = 0; round < 3 || (round < 40 && performance.now() < deadline); round++) {
    for (const contender of field) {
      // A frame that is over in milliseconds would find the caches full of the last contender.
      for (let frame = 0; frame < (options.floor ? 12 : 1); frame++) {
        const before = contender.meter.draws;
        const {ms, threadMs} = await contender.run();
        contender.times.ms.push(ms);
        contender.times.threadMs.push(threadMs);
        contender.draws = contender.meter.draws - before;
      }
    }
    // Some backends never yield, and a click on a button that cancels needs a turn.
    await new Promise((resolve) => setTimeout(resolve));
    signal.throwIfAborted();
  }
  const results = [];
  let references: Array<ArrayLike<number>> | undefined;
  for (const {backend, run, startMs, early, times, draws, meter} of field) {
    const warmMs = median(times.ms);
    // Work that is put off to the second or third step is part of starting too.
    const firstMs = startMs + early[0] + Math.max(0, early[1] + early[2] - 2 * warmMs);
    const counts = {draws, programs: meter.programs, peakMiB: meter.peakBytes / 2 ** 20};
    const {values} = await run(true);
    references ??= values;
    const errors = references.map((reference, i) =>
      models[workload]?.compare?.includes(i) === false ? 0 : distance(values[i], reference),
    );
    const work = operations[workload]?.((small, big) => (options.big ? big : small));
    results.push({
      group,
      workload,
      backend,
      warmMs,
      threadMs: median(times.threadMs),
      firstMs,
      ...counts,
      error: options.floor ? NaN : Math.max(...errors),
      gflops: work && !options.floor ? work / warmMs / 1e6 : undefined,
    });
  }
  return results;
}

/** The group and the name of each workload that the options choose. */
export function workloadsOf(options: Options): string[][] {
  const only = new RegExp(options.only);
  return Object.entries(GROUPS).flatMap(([group, workloads]) =>
    Object.keys(workloads)
      .filter((name) => only.test(name) || only.test(group))
      // A model with control flow needs its real values.
      .filter((name) => !(options.floor && models[name]?.format === 'async'))
      .map((name) => [group, name]),
  );
}

export async function runBenchmark(options: Options, watcher: Watcher): Promise<Report> {
  const chosen = workloadsOf(options);
  const report: Report = {
    renderer: rendererName(),
    browser: navigator.userAgent,
    peakGflops: measurePeak(),
    options,
    results: [],
    skipped: [],
  };
  for (const [i, [group, workload]] of chosen.entries()) {
    watcher.onStart?.(workload, i, chosen.length);
    const frames = new AbortController();
    watcher.signal?.addEventListener('abort', () => frames.abort());
    const results = await measure(group, workload, options, report.skipped, frames.signal).finally(
      () => frames.abort(),
    );
    watcher.signal?.throwIfAborted();
    report.results.push(...results);
    await watcher.onResults(results);
  }
  return report;
}
