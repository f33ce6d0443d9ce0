// `npm run bench -- --tune`: the planner's choices, beside the best that are measured on this device.
import type {TunedChoice} from 'tfjs-backend-texel';

import {openFrame} from '../frame.js';
import {rendererName} from '../renderer.js';
import type * as Contender from './contender.js';
import {workloadsOf} from './measure.js';
import type {Options} from './measure.js';

type Choice = Required<TunedChoice>;

const row = (cells: string[]): string => `| ${cells.join(' | ')} |`;

const HEADER = [
  row(['Workload', 'Work', 'Planned', 'ms', 'Best', 'ms', 'Planned / best']),
  row(['---', '---', '---', '---:', '---', '---:', '---:']),
].join('\n');

const rowOf = (workload: string, {work, planned, plannedMs, schedule, ms}: Choice): string =>
  row([
    workload,
    work,
    planned,
    plannedMs.toFixed(2),
    schedule,
    ms.toFixed(2),
    `${(plannedMs / ms).toFixed(2)}x`,
  ]);

function totalOf(choices: Choice[]): Choice {
  const sum = (key: 'ms' | 'plannedMs') => choices.reduce((ms, choice) => ms + choice[key], 0);
  return {work: '**Total**', planned: '', plannedMs: sum('plannedMs'), schedule: '', ms: sum('ms')};
}

async function choicesFor(workload: string, options: Options): Promise<Choice[]> {
  const frame = new AbortController();
  try {
    const page = await openFrame<typeof Contender>('/web/bench/contender.html', frame.signal);
    const contender = await page.enterTfjs({...options, backend: 'texel', workload});
    await contender.settle();
    return (await contender.tune()).choices as Choice[];
  } finally {
    frame.abort();
  }
}

export async function runTuning(options: Options, log: (text: string) => Promise<void>) {
  const results = [];
  await log(HEADER);
  for (const [, workload] of workloadsOf(options)) {
    const choices = await choicesFor(workload, options);
    results.push({workload, choices});
    // Work with only one schedule has no row.
    if (choices.length === 0) continue;
    await log([...choices, totalOf(choices)].map((choice) => rowOf(workload, choice)).join('\n'));
  }
  const all = results.flatMap(({choices}) => choices);
  if (all.length > 0) await log(rowOf('All', totalOf(all)));
  const renderer = rendererName();
  await log(`\nRenderer: ${renderer}`);
  return {report: {renderer, options, results}};
}
